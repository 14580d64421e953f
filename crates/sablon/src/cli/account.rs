//! The caller's own account.

use anyhow::Result;
use clap::Args;
use sablon_client::Client;
use sablon_protocol::api::AccountChanges;

use super::{
    output::{Format, read_secret},
    table::{Cell, table},
};

pub(super) const EXAMPLES: &str = "Examples:
  sablon account
  sablon account --email you@example.com --password";

#[derive(Args)]
pub(crate) struct Account {
    /// Change your name
    #[arg(long)]
    name: Option<String>,
    /// Change the address that you sign in with
    #[arg(long)]
    email: Option<String>,
    /// Ask for a new password, or read it from standard input
    #[arg(long)]
    password: bool,
    #[command(flatten)]
    format: Format,
}

pub(super) async fn account(client: Client, arguments: Account) -> Result<()> {
    let Account { name, email, password, format } = arguments;
    let password = password.then(|| read_secret("New password")).transpose()?;
    if name.is_some() || email.is_some() || password.is_some() {
        let changes = AccountChanges { name, email, password, current_password: None };
        client.change_account(&changes).await?;
    }
    let me = client.me().await?;
    let rows = [
        ("Name", Cell::new(&me.user.name)),
        ("Email", Cell::or_dash(me.user.email.as_ref())),
        ("Team", Cell::or_dash(me.team.as_ref().map(|team| &team.name))),
        ("Role", Cell::or_dash(me.team.as_ref().map(|team| team.role))),
        ("Project", Cell::or_dash(me.project.as_ref())),
        ("Expires", me.expires_at.map_or(Cell::dim("never"), Cell::age)),
    ];
    format.record(&me, table(rows.map(|(name, value)| [Cell::dim(name), value])))
}

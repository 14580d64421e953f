//! Share links and public ports.

use anyhow::Result;
use clap::{Args, Subcommand};
use sablon_client::Client;
use sablon_protocol::api::NewShare;

use super::{
    output::{Format, hint},
    table::Cell,
};

pub(super) const EXAMPLES: &str = "Examples:
  sablon share add shop --expires-in 24h
  sablon share add shop 8000 --public";

#[derive(Args)]
pub(crate) struct Shares {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    format: Format,
}

#[derive(Subcommand)]
enum Action {
    /// Print a new link to one port
    Add {
        project: String,
        /// [default: that of the dev service]
        port: Option<u16>,
        /// Open the port to anyone who knows its address, as a webhook needs
        #[arg(long)]
        public: bool,
        /// Such as 24h [default: a week for a link; never for a public port]
        #[arg(long, value_name = "DURATION")]
        expires_in: Option<String>,
    },
    /// List the links and public ports that are in force
    #[command(alias = "ls")]
    List { project: String },
    /// End a link, or make a port private again
    Revoke { project: String, id: String },
}

pub(super) async fn shares(client: Client, Shares { action, format }: Shares) -> Result<()> {
    match action {
        Action::Add { project, port, public, expires_in } => {
            let share =
                client.project(project).share(&NewShare { port, public, expires_in }).await?;
            if share.local_only {
                format.hint("It works only on this machine, until SABLON_DOMAIN is a real domain.");
            }
            format.record(&share, &share.link)
        }
        Action::List { project } => {
            let shares = client.project(project).shares().await?;
            format.list(
                &shares,
                "Nothing is shared.",
                ["ID", "PORT", "KIND", "EXPIRES", "LINK"],
                |share| {
                    [
                        Cell::dim(&share.id),
                        Cell::new(share.port),
                        Cell::new(if share.public { "public" } else { "link" }),
                        share.expires_at.map_or_else(|| Cell::dim("never"), Cell::age),
                        Cell::new(&share.link),
                    ]
                },
            )
        }
        Action::Revoke { project, id } => {
            client.project(project).revoke_share(&id).await?;
            hint("Revoked.");
            Ok(())
        }
    }
}

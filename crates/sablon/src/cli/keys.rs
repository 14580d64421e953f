//! Tokens for programs.

use anyhow::Result;
use clap::{Args, Subcommand};
use sablon_client::Client;
use sablon_protocol::api::{KeyKind, NewKey, Role};

use super::{output::Format, table::Cell, values};

pub(super) const EXAMPLES: &str = "Examples:
  sablon token add ci --expires-in 30d
  sablon token add embed --project shop --role viewer --expires-in 15m
  sablon token add agents --kind e2b";

#[derive(Args)]
pub(crate) struct Keys {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    format: Format,
}

#[derive(Subcommand)]
enum Action {
    /// Print a new token, which is never shown again
    Add {
        /// What it is for
        name: String,
        /// The door that it opens
        #[arg(long, default_value = "api")]
        #[arg(value_parser = values::one_of::<KeyKind>(&["api", "e2b", "metrics"]))]
        kind: KeyKind,
        /// No stronger than your own [default: editor]
        #[arg(long, value_parser = values::one_of::<Role>(&["viewer", "editor", "owner", "operator"]))]
        role: Option<Role>,
        /// The only project that it opens
        #[arg(long)]
        project: Option<String>,
        /// A duration, or `never` [default: 90d; 1h for a project; never for other kinds]
        #[arg(long, value_name = "DURATION")]
        expires_in: Option<String>,
    },
    /// List the tokens
    #[command(alias = "ls")]
    List,
    /// End a token, and those that it made
    Revoke { id: String },
}

pub(super) async fn keys(client: Client, Keys { action, format }: Keys) -> Result<()> {
    match action {
        Action::Add { name, kind, role, project, expires_in } => {
            let key = client.add_key(&NewKey { name, kind, role, project, expires_in }).await?;
            format.record(&key, key.token.as_deref().unwrap_or_default())
        }
        Action::List => {
            let columns = ["ID", "NAME", "KIND", "ROLE", "PROJECT", "BY", "CREATED", "EXPIRES"];
            format.list(&client.keys().await?, "There is no token.", columns, |key| {
                [
                    Cell::dim(&key.id),
                    Cell::new(&key.name),
                    Cell::new(key.kind),
                    Cell::new(key.role),
                    Cell::or_dash(key.project.as_ref()),
                    Cell::new(&key.made_by),
                    Cell::age(key.created_at),
                    key.expires_at.map_or(Cell::dim("never"), Cell::age),
                ]
            })
        }
        Action::Revoke { id } => Ok(client.revoke_key(&id).await?),
    }
}

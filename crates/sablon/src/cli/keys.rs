//! Tokens that each open one door.

use anyhow::Result;
use clap::{Args, Subcommand};
use sablon_client::Client;
use sablon_protocol::api::{KeyKind, NewKey};

use super::{output::Format, table::Cell, values};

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
        #[arg(long, value_parser = values::one_of::<KeyKind>(&["e2b"]))]
        kind: KeyKind,
    },
    /// List the tokens
    #[command(alias = "ls")]
    List,
    /// End a token
    Revoke { id: String },
}

pub(super) async fn keys(client: Client, Keys { action, format }: Keys) -> Result<()> {
    match action {
        Action::Add { name, kind } => {
            let key = client.add_key(&NewKey { name, kind }).await?;
            format.record(&key, key.token.as_deref().unwrap_or_default())
        }
        Action::List => {
            let columns = ["ID", "NAME", "KIND", "CREATED"];
            format.list(&client.keys().await?, "There is no token.", columns, |key| {
                [
                    Cell::dim(&key.id),
                    Cell::new(&key.name),
                    Cell::new(key.kind),
                    Cell::age(key.created_at),
                ]
            })
        }
        Action::Revoke { id } => Ok(client.revoke_key(&id).await?),
    }
}

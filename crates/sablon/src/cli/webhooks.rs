//! Webhooks.

use anyhow::Result;
use clap::{Args, Subcommand};
use sablon_client::Client;
use sablon_protocol::api::{EventKind, NewWebhook};

use super::{output::Format, table::Cell, values};

#[derive(Args)]
pub(crate) struct Webhooks {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    format: Format,
}

#[derive(Subcommand)]
enum Action {
    /// Add a webhook, and print its secret, which is never shown again
    Add {
        #[arg(value_name = "URL")]
        address: String,
        /// The only kind of event that it receives
        #[arg(long, value_parser = values::one_of::<EventKind>(&["state", "usage"]))]
        only: Option<EventKind>,
        /// It receives the events of every team (for an operator)
        #[arg(long)]
        all_teams: bool,
    },
    /// List the webhooks
    #[command(alias = "ls")]
    List,
    /// List what has become of a webhook's latest events
    Deliveries { id: String },
    /// Remove a webhook
    Remove { id: String },
}

pub(super) async fn webhooks(client: Client, Webhooks { action, format }: Webhooks) -> Result<()> {
    match action {
        Action::Add { address, only, all_teams } => {
            let new = NewWebhook { url: address, events: only.map(|kind| vec![kind]), all_teams };
            let webhook = client.add_webhook(&new).await?;
            format.record(&webhook, webhook.secret.as_deref().unwrap_or_default())
        }
        Action::List => {
            let columns = ["ID", "EVENTS", "TEAMS", "URL"];
            format.list(&client.webhooks().await?, "There is no webhook.", columns, |it| {
                let events = Vec::from_iter(it.events.iter().map(EventKind::to_string)).join(", ");
                let teams = if it.all_teams { "all" } else { "this one" };
                [Cell::dim(&it.id), Cell::new(events), Cell::new(teams), Cell::new(&it.url)]
            })
        }
        Action::Deliveries { id } => {
            let columns = ["EVENT", "WHEN", "ATTEMPTS", "NEXT", "ERROR"];
            format.list(&client.deliveries(&id).await?, "It has had no event.", columns, |it| {
                [
                    Cell::new(&it.event_id),
                    Cell::age(it.created_at),
                    Cell::new(it.attempts),
                    it.next_attempt_at.map_or(Cell::dim("-"), Cell::age),
                    Cell::or_dash(it.error.as_ref()),
                ]
            })
        }
        Action::Remove { id } => Ok(client.remove_webhook(&id).await?),
    }
}

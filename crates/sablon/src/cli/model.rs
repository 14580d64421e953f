//! The assistant's model.

use anyhow::Result;
use clap::{Args, Subcommand};
use sablon_client::Client;
use sablon_protocol::api::NewModel;

use super::{
    output::{Format, read_secret, waiting},
    table::{Cell, table},
};

pub(super) const EXAMPLES: &str = "Examples:
  sablon model set anthropic/NAME --key
  sablon model set ollama/NAME
  sablon model set openai/NAME --at http://127.0.0.1:8080/v1 --window 32768";

#[derive(Args)]
pub(crate) struct Model {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    format: Format,
}

#[derive(Subcommand)]
enum Action {
    /// Show the model
    Show,
    /// Connect a model, once it has answered a trial
    Set {
        /// PROVIDER/MODEL, where the provider is anthropic, openai, gemini or ollama
        name: String,
        /// Its address, in place of the provider's own
        #[arg(long, value_name = "URL")]
        at: Option<String>,
        /// Ask for its API key, or read that from standard input
        #[arg(long)]
        key: bool,
        /// How many tokens it can hold [default: by provider]
        #[arg(long, value_name = "TOKENS")]
        window: Option<u32>,
    },
    /// Disconnect the model, and forget its key
    Remove,
}

pub(super) async fn model(client: Client, Model { action, format }: Model) -> Result<()> {
    let choice = match action {
        None | Some(Action::Show) => client.model().await?,
        Some(Action::Set { name, at, key, window }) => {
            let model = NewModel {
                name,
                url: at,
                key: key.then(|| read_secret("API key")).transpose()?,
                window,
            };
            waiting(format!("Trying {}", model.name), client.connect_model(&model)).await?
        }
        Some(Action::Remove) => client.disconnect_model().await?,
    };
    let Some(model) = &choice.model else {
        return format.record(&choice, "No model is connected. See `sablon model set --help`.");
    };
    let rows = [
        ("Model", Cell::new(&model.name)),
        ("Address", Cell::or_dash(model.url.as_ref())),
        ("Key", Cell::or_dash(model.has_key.then_some("set"))),
        ("Window", Cell::new(format_args!("{} tokens", model.window))),
    ];
    format.record(&choice, table(rows.map(|(name, value)| [Cell::dim(name), value])))
}

//! Named images and snapshots.

use anyhow::Result;
use clap::{Args, Subcommand};
use sablon_client::Client;
use sablon_protocol::api::NewTemplate;

use super::{
    output::{Format, waiting},
    table::Cell,
};

pub(super) const EXAMPLES: &str = "Examples:
  sablon template add python --image docker.io/library/python:3.13
  sablon template add shop-base --project shop
  sablon new shop-2 --template shop-base";

#[derive(Args)]
pub(crate) struct Templates {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    format: Format,
}

#[derive(Subcommand)]
enum Action {
    /// Register a template, in place of any that has this name
    Add {
        name: String,
        /// An OCI image
        #[arg(long, value_name = "REFERENCE", required_unless_present = "project")]
        image: Option<String>,
        /// A snapshot of this project's disk and settings, its variables included
        #[arg(long, conflicts_with = "image")]
        project: Option<String>,
    },
    /// List the templates
    #[command(alias = "ls")]
    List,
    /// Remove a template; projects that were made from it stay
    #[command(alias = "rm")]
    Remove { name: String },
}

pub(super) async fn templates(
    client: Client,
    Templates { action, format }: Templates,
) -> Result<()> {
    match action {
        Action::Add { name, image, project } => {
            let new = NewTemplate { name: Some(name), image, project };
            let template = waiting("Registering", client.add_template(&new)).await?;
            format.record(&template, format_args!("Registered {}.", template.id))
        }
        Action::List => {
            let columns = ["ID", "NAME", "SNAPSHOT OF", "IMAGE", "CREATED"];
            format.list(&client.templates().await?, "There is no template.", columns, |it| {
                [
                    Cell::dim(&it.id),
                    Cell::or_dash(it.name.as_ref()),
                    Cell::or_dash(it.project.as_ref()),
                    Cell::or_dash(it.image.as_ref()),
                    Cell::age(it.created_at),
                ]
            })
        }
        Action::Remove { name } => Ok(client.remove_template(&name).await?),
    }
}

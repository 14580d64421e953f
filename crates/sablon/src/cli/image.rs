//! The platform's image.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand};
use sablon_client::{Body, Client};
use sablon_protocol::api;
use tokio_util::io::ReaderStream;

use super::{
    output::{Format, waiting},
    relay::CHUNK,
    table::{Cell, table},
    tarball::pack,
};

pub(super) const HELP: &str = "\
Running sandboxes keep their image until they are restarted.

Examples:
  sablon image set docker.io/library/node:24
  sablon image set ./layout.tar
  sablon image reset";

#[derive(Args)]
pub(crate) struct Image {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    format: Format,
}

#[derive(Subcommand)]
enum Action {
    /// Show the current image
    Show,
    /// Use another image
    Set {
        /// An OCI reference, or the path of an OCI layout, as a folder or a tar
        source: String,
    },
    /// Go back to the default image
    Reset,
}

pub(super) async fn image(client: Client, Image { action, format }: Image) -> Result<()> {
    let image = match &action {
        None | Some(Action::Show) => client.image().await?,
        Some(Action::Set { source }) => {
            waiting(format!("Importing {source}"), set(&client, source)).await?
        }
        Some(Action::Reset) => client.reset_image().await?,
    };
    let rows =
        [[Cell::dim("Source"), Cell::new(&image.source)], [Cell::dim("ID"), Cell::new(&image.id)]];
    format.record(&image, table(rows))?;
    if let Some(Action::Set { .. } | Action::Reset) = action {
        format.hint("Running sandboxes keep their image until they are restarted.");
    }
    Ok(())
}

async fn set(client: &Client, source: &str) -> Result<api::Image> {
    let path = Path::new(source);
    let is_layout = path.join("oci-layout").is_file();
    // A mistyped path must not be sent to a registry as a name.
    let reads_as_path = source.starts_with(['.', '/']) || source.ends_with(".tar");
    if !is_layout && !reads_as_path {
        return Ok(client.set_image(source).await?);
    }
    let tar = if is_layout {
        Body::wrap_stream(pack(path.into()))
    } else {
        ensure!(!path.is_dir(), "{source} is not an OCI layout: it has no oci-layout file.");
        let file =
            tokio::fs::File::open(path).await.with_context(|| format!("Cannot read {source}"))?;
        Body::wrap_stream(ReaderStream::with_capacity(file, CHUNK))
    };
    Ok(client.upload_image(tar).await?)
}

//! Every file as one zip, and recovering from a restore that failed.

use std::{
    io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use bytes::Bytes;
use clap::Args;
use futures::TryStreamExt;
use sablon_client::{Client, Stream};
use tokio::fs::File;

use super::{
    Target,
    output::{harmless, hint, waiting, write},
    status::{describe, following},
};

pub(super) const RECOVER_EXAMPLES: &str = "Examples:
  sablon recover shop                    # try the archive again
  sablon recover shop --zip backup.zip   # start with the files of a zip
  sablon recover shop --salvage          # start with what can be read of the archive";

#[derive(Args)]
pub(crate) struct Export {
    /// The project's name or id
    project: String,
    /// The zip to write, or - for standard output
    file: PathBuf,
}

pub(super) async fn export(client: Client, Export { project, file }: Export) -> Result<()> {
    save(client.project(&project).download_all().await?, &project, &file).await
}

/// Writes a zip of the project to a file, or with `-` to standard output.
pub(super) async fn save(mut zip: Stream<Bytes>, project: &str, file: &Path) -> Result<()> {
    let mut copy_to = async |mut output: &mut dyn io::Write| {
        while let Some(chunk) = zip.try_next().await? {
            write(&mut output, &chunk)?;
        }
        anyhow::Ok(())
    };
    if file == Path::new("-") {
        return copy_to(&mut io::stdout()).await;
    }
    let cannot = || format!("Cannot write {}", file.display());
    // It has its name only once it is whole.
    let mut draft =
        tempfile::NamedTempFile::new_in(file.with_file_name(".")).with_context(cannot)?;
    waiting(format!("Saving {project}"), copy_to(&mut draft)).await?;
    draft.as_file().sync_all()?;
    draft.persist(file).with_context(cannot)?;
    hint(format_args!("Saved {}.", file.display()));
    Ok(())
}

#[derive(Args)]
pub(crate) struct Recover {
    #[command(flatten)]
    target: Target,
    /// Use the files of this zip, in place of the archive's
    #[arg(long, value_name = "FILE")]
    zip: Option<PathBuf>,
    /// Take what can be read, and list the rest
    #[arg(long)]
    salvage: bool,
}

pub(super) async fn recover(
    client: Client,
    Recover { target, zip, salvage }: Recover,
) -> Result<()> {
    let handle = client.project(&target.project);
    let zip = match zip {
        Some(zip) => {
            Some(File::open(&zip).await.with_context(|| format!("Cannot read {}", zip.display()))?)
        }
        None => None,
    };
    let recovery = async {
        match zip {
            Some(zip) => {
                handle
                    .supply(
                        sablon_client::Body::wrap_stream(tokio_util::io::ReaderStream::new(zip)),
                        salvage,
                    )
                    .await
            }
            None if salvage => handle.salvage().await,
            None => handle.start().await,
        }
    };
    let project = following(&handle, format!("Recovering {}", target.project), recovery).await?;
    target.format.record(&project, describe(&project))?;
    for lost in project.archive.iter().flat_map(|archive| &archive.lost) {
        target.format.hint(format_args!("Lost: {}", harmless(lost)));
    }
    Ok(())
}

//! The code as a zip, and what that leaves out.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use sablon_client::Client;
use sablon_protocol::api::{CodeSummary, Omission};

use super::{
    Target,
    archive::save,
    output::waiting,
    table::{Cell, table},
};

pub(super) const EXAMPLES: &str = "Examples:
  sablon download shop                  # shop-code.zip: the files that a publish would take
  sablon download shop --left-out       # what that leaves out, and why
  sablon download shop --everything     # shop.zip: with .git, .env, /data and the versions
  sablon new again --from shop.zip";

#[derive(Args)]
pub(crate) struct Download {
    #[command(flatten)]
    target: Target,
    /// The zip to write, or - for standard output [default: named after the project]
    file: Option<PathBuf>,
    /// Every file, as the archive holds them
    #[arg(long)]
    everything: bool,
    /// Download nothing, and list what would be left out
    #[arg(long, conflicts_with_all = ["file", "everything"])]
    left_out: bool,
}

pub(super) async fn download(client: Client, args: Download) -> Result<()> {
    let Download { target: Target { project, format }, file, everything, left_out } = args;
    let handle = client.project(&project);
    if left_out {
        let summary = waiting(format!("Looking at {project}"), handle.summarise_code()).await?;
        return format.record(&summary, describe(&summary));
    }
    let file = match file {
        Some(file) => file,
        None => {
            let (name, part) = (handle.get().await?.name, if everything { "" } else { "-code" });
            let file = PathBuf::from(format!("{}{part}.zip", name.replace('/', "-")));
            ensure!(!file.exists(), "{} exists. Name it, to replace it.", file.display());
            file
        }
    };
    let zip = if everything { handle.download_all().await } else { handle.download_code().await };
    save(zip?, &project, &file).await
}

fn describe(CodeSummary { files, left_out, unlisted, .. }: &CodeSummary) -> String {
    if left_out.is_empty() {
        return format!("Files in the download: {files}. Nothing is left out.");
    }
    let rows = left_out.iter().map(|it| {
        let reason = match it.reason {
            Omission::Installed => "an install makes it again",
            Omission::Git => "Git's own",
            Omission::Ignored => "named by .gitignore",
            Omission::Secrets => "may hold secrets",
            Omission::Special => "a socket or a pipe",
        };
        [Cell::new(&it.path), Cell::dim(reason)]
    });
    let more = (*unlisted > 0).then(|| [Cell::dim(format!("and {unlisted} more")), Cell::dim("")]);
    format!("Files in the download: {files}. Left out:\n{}", table(rows.chain(more)))
}

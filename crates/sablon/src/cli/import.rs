//! A project from files on this machine, or from a Git repository.

use std::{fs::File, io::Seek, os::fd::AsFd, path::Path};

use anyhow::{Context, Result, ensure};
use sablon_client::{Body, Client};
use sablon_protocol::api::{GitImport, NewProject, Project};
use tokio::task::spawn_blocking;
use tokio_util::io::ReaderStream;

use super::{git::remote_at, relay::CHUNK};

pub(super) async fn import(
    client: &Client,
    new: &NewProject,
    from: &str,
    branch: Option<String>,
) -> Result<Project> {
    let is_address = from.contains("://") || from.contains('@') && from.contains(':');
    if is_address && !Path::new(from).exists() {
        let from = GitImport { project: new.clone(), remote: remote_at(from.into(), None), branch };
        return Ok(client.import_repository(&from).await?);
    }
    ensure!(branch.is_none(), "--branch goes with the address of a Git repository.");
    let source = File::open(Path::new(from)).with_context(|| format!("Cannot read {from}"))?;
    let zip = match source.metadata()?.is_dir() {
        true => spawn_blocking(move || zip(&source)).await??,
        false => source,
    };
    let zip = ReaderStream::with_capacity(tokio::fs::File::from_std(zip), CHUNK);
    Ok(client.import_zip(new, Body::wrap_stream(zip)).await?)
}

/// Whole before it is sent, so that a file that cannot be read is what the error names.
fn zip(folder: &File) -> Result<File> {
    let mut zip = tempfile::tempfile().context("Cannot make a temporary file")?;
    sablon_workspace::pack_folder(folder.as_fd(), &mut zip)?;
    zip.rewind()?;
    Ok(zip)
}

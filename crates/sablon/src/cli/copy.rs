//! Copying between here and a workspace. A file goes through the file routes, and a folder as one
//! tar through a command, which is faster and keeps links, modes and empty folders.

use std::{
    fs::{self, Permissions},
    io::{self, Write},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use clap::Args;
use futures::{Stream, TryStreamExt, stream};
use sablon_client::{Body, Client, Output, ProjectClient};
use sablon_protocol::{
    Code,
    api::{EntryKind, Exec},
};
use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio_util::io::ReaderStream;

use super::{
    output::{waiting, write},
    relay::{CHUNK, relay, stdin},
    tarball::{pack, unpack},
};

pub(super) const HELP: &str = "\
As with `cp -r`, a copy goes inside a target that is a folder already, or whose name ends in /.
FOLDER/. copies what the folder holds. A local name that has a colon begins with ./

Examples:
  sablon cp logo.png shop:public/
  sablon cp shop:src ./backup
  sablon cp . shop:
  sablon cp shop:package.json - | jq .name";

const TIMEOUT_S: f64 = 4.0 * 3600.0;

#[derive(Args)]
pub(crate) struct Copy {
    /// A local path, - for stdin, or PROJECT:PATH with the path relative to /workspace
    source: String,
    /// A local path, - for stdout, or PROJECT:PATH
    target: String,
}

pub(super) async fn copy(client: Client, Copy { source, target }: Copy) -> Result<()> {
    match (in_project(&source), in_project(&target)) {
        (None, Some((project, path))) if source == "-" => {
            client.project(project).write_file(path, Body::wrap_stream(stdin())).await?;
            Ok(())
        }
        (Some((project, path)), None) if target == "-" => {
            read_into(&client.project(project), path, io::stdout()).await
        }
        (None, Some((project, path))) => {
            waiting("Copying", upload(&client.project(project), &source, path)).await
        }
        (Some((project, path)), None) => {
            waiting("Copying", download(&client.project(project), path, &target)).await
        }
        _ => bail!("One side must be local, and the other PROJECT:PATH, as in `shop:src`."),
    }
}

fn in_project(place: &str) -> Option<(&str, &str)> {
    place.split_once(':').filter(|(project, _)| !project.is_empty() && !project.contains('/'))
}

/// The name that a copy takes inside a folder. It has none when only its contents are meant.
fn last_name(path: &str) -> Option<&str> {
    path.trim_end_matches('/').rsplit('/').next().filter(|name| !["", ".", ".."].contains(name))
}

async fn is_folder(project: &ProjectClient, path: &str) -> Result<bool> {
    match project.list_folder(path).await {
        Ok(_) => Ok(true),
        Err(error) if matches!(error.code(), Some(Code::NotFound | Code::InvalidRequest)) => {
            Ok(false)
        }
        Err(error) => Err(error.into()),
    }
}

async fn upload(project: &ProjectClient, source: &str, target: &str) -> Result<()> {
    let file =
        tokio::fs::File::open(source).await.with_context(|| format!("Cannot read {source}"))?;
    let metadata = file.metadata().await?;
    let inside = is_folder(project, target).await? || target.ends_with('/');
    let target = match last_name(source).filter(|_| inside) {
        Some(name) => Path::new(target).join(name).display().to_string(),
        None => target.to_owned(),
    };
    let quoted = shlex::try_quote(&format!("./{target}"))?.into_owned();
    if metadata.is_dir() {
        let line = format!("mkdir -p {quoted} && tar -xof - -C {quoted}");
        return run(project, line, pack(source.into()), tokio::io::sink()).await;
    }
    project
        .write_file(&target, Body::wrap_stream(ReaderStream::with_capacity(file, CHUNK)))
        .await?;
    if is_executable(metadata.permissions().mode()) {
        run(project, format!("chmod +x {quoted}"), stream::empty(), tokio::io::sink()).await?;
    }
    Ok(())
}

async fn download(project: &ProjectClient, source: &str, target: &str) -> Result<()> {
    let mut path = PathBuf::from(target);
    if let Some(name) = last_name(source).filter(|_| path.is_dir() || target.ends_with('/')) {
        path.push(name);
        // An earlier copy may have brought the link from the sandbox.
        ensure!(!path.is_symlink(), "{} is a link, which is not followed.", path.display());
    }
    let cannot_write = || format!("Cannot write {}", path.display());
    if is_folder(project, source).await? {
        let line = format!("tar -cf - -C {} .", shlex::try_quote(&format!("./{source}"))?);
        let (writer, unpacking) = unpack(path.clone());
        let (sent, unpacked) = tokio::join!(run(project, line, stream::empty(), writer), unpacking);
        return match sent {
            // The pipe between them breaks when unpacking fails.
            Err(error) if !error.is::<io::Error>() => Err(error),
            _ => unpacked.with_context(cannot_write),
        };
    }
    if path.exists() && !path.is_file() {
        // A device or a pipe is written to, never replaced.
        let device = fs::File::options().write(true).open(&path).with_context(cannot_write)?;
        return read_into(project, source, device).await;
    }
    // The target is replaced only by a whole copy.
    let mut partial = tempfile::Builder::new()
        .permissions(permissions(project, source).await?)
        .tempfile_in(path.parent().unwrap_or(&path))
        .map_err(|error| io::Error::from(error.kind()))
        .with_context(cannot_write)?;
    read_into(project, source, &mut partial).await?;
    if let Ok(replaced) = path.metadata() {
        partial.as_file().set_permissions(replaced.permissions())?;
    }
    partial.persist(&path).map(drop).with_context(cannot_write)
}

async fn read_into(project: &ProjectClient, path: &str, mut target: impl Write) -> Result<()> {
    let mut chunks = project.stream_file(path).await?;
    while let Some(chunk) = chunks.try_next().await? {
        write(&mut target, &chunk)?;
    }
    Ok(())
}

/// The permission bits of a file in the workspace, before the umask.
async fn permissions(project: &ProjectClient, path: &str) -> Result<Permissions> {
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    let entries = project.list_folder(folder).await?.items;
    let file = entries.iter().find(|entry| entry.name == name && entry.kind == EntryKind::File);
    Ok(Permissions::from_mode(file.map_or(0o666, |file| file.mode & 0o777)))
}

fn is_executable(mode: u32) -> bool {
    mode & 0o100 != 0
}

/// Runs a shell line between two streams. Its failure is told in its own first words.
async fn run(
    project: &ProjectClient,
    command: String,
    source: impl Stream<Item = io::Result<Bytes>>,
    mut sink: impl AsyncWrite + Unpin,
) -> Result<()> {
    let exec = Exec { command, timeout_s: Some(TIMEOUT_S), ..Exec::default() };
    let mut complaint = Vec::new();
    let exit = relay(project.exec_attached(&exec).await?, source, async |item| {
        match item {
            Output::Stdout(bytes) => sink.write_all(&bytes).await?,
            Output::Stderr(bytes) if complaint.len() < 1024 => complaint.extend(bytes),
            Output::Skipped { .. } => bail!("Part of the copy was lost on the way."),
            _ => {}
        }
        Ok(())
    })
    .await?;
    let complaint = String::from_utf8_lossy(&complaint);
    let cause = complaint.lines().next().unwrap_or("it was interrupted");
    ensure!(exit.exit_code == 0, "The copy failed in the sandbox: {cause}");
    Ok(())
}

//! Replaces a file atomically.
//!
//! The body goes to a file with no name, which the kernel discards if anything goes wrong, even
//! the death of the container. It is given its name only once it is whole and on disk.

use std::{
    fs::{self, File, Metadata},
    io::{self, Write},
    os::{
        fd::AsRawFd,
        unix::fs::{MetadataExt, fchown},
    },
    path::{Path, PathBuf},
};

use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat};
use sablon_protocol::{
    Code, Result,
    api::Entry,
    guest::{USER_ID, WORKSPACE},
    wire::{Reader, Writer},
};

use super::{CHUNK, entry, folders::with_parents, paths, read::require_file};
use crate::{errors::Explain, requests::reply, threads::on_thread};

/// Only `rename` replaces a file, so the new one has a name like this for an instant. Watchers
/// take a final `~` for an editor's backup, and ignore it.
const PASSING_NAME: (&str, &str) = (".sablon-", "~");

pub(super) fn is_passing_name(name: &[u8]) -> bool {
    name.starts_with(PASSING_NAME.0.as_bytes()) && name.ends_with(PASSING_NAME.1.as_bytes())
}

pub(crate) async fn write(path: String, reader: &mut Reader, writer: &mut Writer) -> Result<()> {
    let mut draft = on_thread(move || Draft::begin(&path)).await?;
    reply(writer, ()).await?;
    let mut batch = receive(reader).await?;
    while batch.len() >= CHUNK {
        let stored = on_thread(move || draft.append(&batch));
        (draft, batch) = tokio::try_join!(stored, receive(reader))?;
    }
    reply(writer, on_thread(move || draft.append(&batch)?.finish()).await?).await
}

/// At least a chunk, unless the body has ended.
async fn receive(reader: &mut Reader) -> Result<Vec<u8>> {
    let cut = |_| Code::InvalidRequest.because("The body was cut short, so nothing was written.");
    let mut batch = Vec::new();
    while batch.len() < CHUNK
        && let Some(part) = reader.chunk().await.map_err(cut)?
    {
        batch.extend_from_slice(&part);
    }
    Ok(batch)
}

struct Draft {
    file: File,
    target: PathBuf,
    action: String,
}

impl Draft {
    fn begin(path: &str) -> Result<Self> {
        let (target, action) = (paths::target(path)?, format!("write {path:?}"));
        existing(&target).cannot(&action)?;
        let folder = target.ancestors().find(|folder| folder.is_dir());
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = rustix::fs::open(folder.unwrap_or(WORKSPACE.as_ref()), flags, Mode::from(0o644));
        Ok(Self { file: file.cannot(&action)?.into(), target, action })
    }

    fn append(mut self, bytes: &[u8]) -> Result<Self> {
        self.file.write_all(bytes).cannot(&self.action)?;
        Ok(self)
    }

    fn finish(self) -> Result<Entry> {
        self.publish().cannot(&self.action)
    }

    fn publish(&self) -> io::Result<Entry> {
        if let Some(old) = existing(&self.target)? {
            fchown(&self.file, Some(old.uid()), Some(old.gid()))?;
            self.file.set_permissions(old.permissions())?;
        } else {
            fchown(&self.file, Some(USER_ID), Some(USER_ID))?;
        }
        self.file.sync_all()?;
        with_parents(&self.target, || match self.link(&self.target) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => self.replace(),
            outcome => outcome,
        })?;
        Ok(entry(&self.target, &self.file.metadata()?))
    }

    fn replace(&self) -> io::Result<()> {
        let (prefix, suffix) = PASSING_NAME;
        let unique = self.file.metadata()?.ino();
        let passing = self.target.with_file_name(format!("{prefix}{unique}{suffix}"));
        self.link(&passing)?;
        fs::rename(&passing, &self.target).inspect_err(|_| _ = fs::remove_file(&passing))
    }

    fn link(&self, name: &Path) -> io::Result<()> {
        let unnamed = format!("/proc/self/fd/{}", self.file.as_raw_fd());
        Ok(linkat(CWD, unnamed, CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }
}

/// The file to be replaced, if there is one. Anything else that is in the way is an error.
fn existing(path: &Path) -> io::Result<Option<Metadata>> {
    match fs::metadata(path) {
        Ok(old) => require_file(&old).map(|()| Some(old)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

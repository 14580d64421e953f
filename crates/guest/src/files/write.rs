//! Replaces a file atomically.
//!
//! The body goes to a file with no name, which the kernel discards if anything goes wrong, even
//! the death of the container. It is given its name only once it is whole and on disk.

use std::{
    fmt::Display,
    fs::{self, File, Metadata},
    io::{self, Write},
    os::{
        fd::AsRawFd,
        unix::fs::{MetadataExt, fchown},
    },
    path::{Path, PathBuf},
    sync::Mutex,
};

use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat};
use sablon_protocol::{
    Code, Result,
    api::{Entry, Precondition},
    guest::{USER_ID, WORKSPACE},
    wire::{Reader, Writer},
};

use super::{CHUNK, entry, folders::with_parents, paths, read::require_file, version};
use crate::{errors::Explain, requests::reply, threads::on_thread};

/// Only `rename` replaces a file, so the new one has a name like this for an instant. Watchers
/// take a final `~` for an editor's backup, and ignore it.
const PASSING_NAME: (&str, &str) = (".sablon-", "~");

/// Of two writes that expect the same version, only one may find it.
static PUBLISHING: Mutex<()> = Mutex::new(());

pub(super) fn is_passing_name(name: &[u8]) -> bool {
    name.starts_with(PASSING_NAME.0.as_bytes()) && name.ends_with(PASSING_NAME.1.as_bytes())
}

pub(super) fn passing_name(target: &Path, unique: impl Display) -> PathBuf {
    let (prefix, suffix) = PASSING_NAME;
    target.with_file_name(format!("{prefix}{unique}{suffix}"))
}

pub(crate) async fn write(
    path: String,
    only_if: Precondition,
    reader: &mut Reader,
    writer: &mut Writer,
) -> Result<()> {
    let mut draft = on_thread(move || Draft::begin(&path, only_if)).await?;
    reply(writer, ()).await?;
    let mut batch = receive(reader).await?;
    while batch.len() >= CHUNK {
        let stored = on_thread(move || draft.append(&batch));
        (draft, batch) = tokio::try_join!(stored, receive(reader))?;
    }
    reply(writer, on_thread(move || draft.append(&batch)?.finish()).await?).await
}

/// At least a chunk, unless the body has ended.
pub(super) async fn receive(reader: &mut Reader) -> Result<Vec<u8>> {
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
    only_if: Precondition,
}

impl Draft {
    fn begin(path: &str, only_if: Precondition) -> Result<Self> {
        let (target, action) = (paths::target(path)?, format!("write {path:?}"));
        existing(&target).cannot(&action)?;
        let folder = target.ancestors().find(|folder| folder.is_dir());
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = rustix::fs::open(folder.unwrap_or(WORKSPACE.as_ref()), flags, Mode::from(0o644));
        let draft = Self { file: file.cannot(&action)?.into(), target, action, only_if };
        // Spares an upload that is bound to be refused. The check that counts comes at the end.
        draft.require_precondition()?;
        Ok(draft)
    }

    fn append(mut self, bytes: &[u8]) -> Result<Self> {
        self.file.write_all(bytes).cannot(&self.action)?;
        Ok(self)
    }

    fn finish(self) -> Result<Entry> {
        self.seal().cannot(&self.action)?;
        let _turn = PUBLISHING.lock();
        self.require_precondition()?;
        with_parents(&self.target, || self.publish()).cannot(&self.action)
    }

    fn seal(&self) -> io::Result<()> {
        if let Some(old) = existing(&self.target)? {
            fchown(&self.file, Some(old.uid()), Some(old.gid()))?;
            self.file.set_permissions(old.permissions())?;
        } else {
            fchown(&self.file, Some(USER_ID), Some(USER_ID))?;
        }
        self.file.sync_all()
    }

    fn require_precondition(&self) -> Result<()> {
        let fault = match (&self.only_if, existing(&self.target).cannot(&self.action)?) {
            (Precondition::Absent, Some(_)) => "something is already there",
            (Precondition::Present | Precondition::Version(_), None) => "it has been removed",
            (Precondition::Version(known), Some(old)) if !known.contains(&version(&old)) => {
                "it has changed since it was read"
            }
            _ => return Ok(()),
        };
        Err(Code::PreconditionFailed.because(format!("Cannot {}: {fault}.", self.action)))
    }

    fn publish(&self) -> io::Result<Entry> {
        let may_replace = self.only_if != Precondition::Absent;
        match self.link(&self.target) {
            Err(error) if may_replace && error.kind() == io::ErrorKind::AlreadyExists => {
                self.replace()
            }
            outcome => outcome,
        }?;
        Ok(entry(&self.target, &self.file.metadata()?))
    }

    fn replace(&self) -> io::Result<()> {
        let passing = passing_name(&self.target, self.file.metadata()?.ino());
        self.link(&passing)?;
        fs::rename(&passing, &self.target).inspect_err(|_| _ = fs::remove_file(&passing))
    }

    fn link(&self, name: &Path) -> io::Result<()> {
        let unnamed = format!("/proc/self/fd/{}", self.file.as_raw_fd());
        Ok(linkat(CWD, unnamed, CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }
}

/// The file to be replaced, if there is one. Anything else that is in the way is an error.
pub(super) fn existing(path: &Path) -> io::Result<Option<Metadata>> {
    match fs::metadata(path) {
        Ok(old) => require_file(&old).map(|()| Some(old)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

//! Replaces a file atomically.
//!
//! The body goes to a file with no name, which the kernel discards if anything goes wrong, even
//! the death of the container. It is given its name only once it is whole and on disk. gVisor
//! has no such files, so there it has a passing name from the start.

use std::{
    fmt::Display,
    fs::{self, File, Metadata},
    io::{self, Write},
    os::{
        fd::AsRawFd,
        unix::fs::{MetadataExt, OpenOptionsExt, fchown},
    },
    path::{Path, PathBuf},
    sync::Mutex,
};

use rustix::{
    fs::{AtFlags, CWD, Mode, OFlags, linkat},
    io::Errno,
};
use sablon_protocol::{
    Code, Result,
    api::{Entry, Precondition},
    guest::{USER_ID, WORKSPACE},
    wire::{Reader, Writer},
};
use tempfile::TempPath;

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
    passing: Option<TempPath>,
    target: PathBuf,
    action: String,
    only_if: Precondition,
}

impl Draft {
    fn begin(path: &str, only_if: Precondition) -> Result<Self> {
        let (target, action) = (paths::target(path)?, format!("write {path:?}"));
        existing(&target).cannot(&action)?;
        let folder = target.ancestors().find(|folder| folder.is_dir());
        let (file, passing) = create_in(folder.unwrap_or(WORKSPACE.as_ref())).cannot(&action)?;
        let draft = Self { file, passing, target, action, only_if };
        // Spares an upload that is bound to be refused. The check that counts comes at the end.
        draft.require_precondition()?;
        Ok(draft)
    }

    fn append(mut self, bytes: &[u8]) -> Result<Self> {
        self.file.write_all(bytes).cannot(&self.action)?;
        Ok(self)
    }

    fn finish(mut self) -> Result<Entry> {
        self.seal().cannot(&self.action)?;
        let _turn = PUBLISHING.lock();
        self.require_precondition()?;
        let passing = self.passing.take();
        with_parents(&self.target, || self.publish(passing)).cannot(&self.action)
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

    fn publish(&self, passing: Option<TempPath>) -> io::Result<Entry> {
        let may_replace = self.only_if != Precondition::Absent;
        let unnamed = format!("/proc/self/fd/{}", self.file.as_raw_fd());
        let link = |name: &Path| match &passing {
            Some(passing) => fs::hard_link(passing, name),
            None => Ok(linkat(CWD, &unnamed, CWD, name, AtFlags::SYMLINK_FOLLOW)?),
        };
        match link(&self.target) {
            Err(error) if may_replace && error.kind() == io::ErrorKind::AlreadyExists => {
                let beside = passing_name(&self.target, self.file.metadata()?.ino());
                link(&beside)?;
                fs::rename(&beside, &self.target).inspect_err(|_| _ = fs::remove_file(&beside))
            }
            outcome => outcome,
        }?;
        // Removing a name changes the file's version.
        drop(passing);
        Ok(entry(&self.target, &self.file.metadata()?))
    }
}

fn create_in(folder: &Path) -> io::Result<(File, Option<TempPath>)> {
    let (flags, mode) = (OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC, 0o644);
    match rustix::fs::open(folder, flags, Mode::from(mode)) {
        Err(Errno::OPNOTSUPP) => {
            let mut named = tempfile::Builder::new();
            named.prefix(PASSING_NAME.0).suffix(PASSING_NAME.1);
            // The builder would put the path in the error, and hide its number.
            let create =
                |name: &Path| File::options().write(true).create_new(true).mode(mode).open(name);
            let (file, name) = named.make_in(folder, create)?.into_parts();
            Ok((file, Some(name)))
        }
        opened => Ok((opened?.into(), None)),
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

//! The repository's folders, and the tags that name its versions.

use std::{
    fs::File,
    io::{self, Write},
    os::fd::{AsFd, BorrowedFd},
};

use gix_hash::ObjectId;
use rustix::fs::{self, AtFlags, FlockOperation, Mode, OFlags};
use sablon_protocol::{Id, Result};

use super::{damaged, objects::Objects, unwritable};
use crate::{VERSIONS, folder::Folder, unpack::target::reach};

const TAGS: &str = "refs/tags";

/// Open for writing, by one worker at a time.
pub(super) struct Repository {
    pub top: Folder,
    pub objects: Objects,
    pub tags: Folder,
    /// Where files are made whole before they get their names. It is emptied on both ends.
    pub drafts: Folder,
}

impl Repository {
    pub(super) fn objects(volume: BorrowedFd) -> Result<Objects> {
        Folder::open(volume, format!("{VERSIONS}/objects").as_bytes())
            .map(Objects)
            .map_err(|_| damaged())
    }

    pub(super) fn lock(volume: BorrowedFd) -> Result<Self> {
        let top = reach(volume, VERSIONS.as_bytes()).map_err(unwritable)?;
        fs::flock(&top, FlockOperation::LockExclusive).map_err(unwritable)?;
        let inside = |path: &str| reach(top.as_fd(), path.as_bytes()).map_err(unwritable);
        let (objects, tags) = (Objects(inside("objects")?), inside(TAGS)?);
        let this = Self { objects, tags, drafts: inside("drafts")?, top };
        this.clear_drafts();
        Ok(this)
    }

    pub(super) fn draft(&self, name: &str) -> io::Result<File> {
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
        Ok(fs::openat(&self.drafts, name, flags, Mode::from_raw_mode(0o644))?.into())
    }

    /// All at once, but not durably.
    pub(super) fn put(&self, folder: &Folder, name: &str, content: &[u8]) -> io::Result<()> {
        self.draft(name)?.write_all(content)?;
        Ok(fs::renameat(&self.drafts, name, folder, name)?)
    }

    /// Returns once this, and every name that was given before it, is on disk.
    pub(super) fn tag(&self, version: &Id, commit: ObjectId) -> io::Result<()> {
        // With it, Git takes the folder for a repository.
        if !self.top.has("HEAD") {
            self.put(&self.top, "HEAD", b"ref: refs/heads/main\n")?;
        }
        self.put(&self.tags, version.as_str(), format!("{commit}\n").as_bytes())?;
        self.tags.open_file(version.as_str().as_bytes())?.0.sync_all()
    }

    pub(super) fn tagged(&self, name: &[u8]) -> Option<ObjectId> {
        ObjectId::from_hex(self.tags.read(name, 64).ok()?.trim_ascii()).ok()
    }

    fn clear_drafts(&self) {
        for name in self.drafts.names().into_iter().flatten().flatten() {
            _ = fs::unlinkat(&self.drafts, name, AtFlags::empty());
        }
    }
}

impl Drop for Repository {
    fn drop(&mut self) {
        self.clear_drafts();
    }
}

//! Edits to the tree being flattened. A whiteout hides only what lower layers put there, wherever
//! it stands in its own, so each layer remembers what it wrote.

use std::{
    collections::HashSet,
    fs,
    hash::{BuildHasher, RandomState},
    io::{self, ErrorKind},
    mem,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use rustix::fs::{AtFlags, CWD, Timespec, Timestamps};

/// Keeps whatever walks the tree within its stack and its descriptors.
const MAX_DEPTH: usize = 128;

/// What one layer has done so far. Paths are held as hashes, since there may be millions.
#[derive(Default)]
pub(super) struct Changes {
    hasher: RandomState,
    written: HashSet<u64>,
    made_opaque: HashSet<u64>,
    implied_folders: u64,
}

impl Changes {
    /// Makes a folder if need be, and gives its path with symlinks resolved.
    pub(super) fn enter(&mut self, folder: &Path) -> io::Result<PathBuf> {
        let too_deep = |path: &Path| path.components().count() > MAX_DEPTH;
        if !too_deep(folder) {
            self.make_folder(folder)?;
            let folder = folder.canonicalize()?;
            if !too_deep(&folder) {
                folder.ancestors().for_each(|folder| self.record(folder));
                return Ok(folder);
            }
        }
        Err(io::Error::other("it is nested too deeply"))
    }

    fn make_folder(&mut self, folder: &Path) -> io::Result<()> {
        self.implied_folders += folder.ancestors().take_while(|it| !it.exists()).count() as u64;
        fs::create_dir_all(folder)
    }

    /// How many folders that have no entry of their own were made since the last call.
    pub(super) fn take_implied_folders(&mut self) -> u64 {
        mem::take(&mut self.implied_folders)
    }

    pub(super) fn record(&mut self, path: &Path) {
        self.written.insert(self.hasher.hash_one(path));
    }

    pub(super) fn hide_lower(&mut self, path: &Path) -> io::Result<()> {
        if !self.written.contains(&self.hasher.hash_one(path)) {
            remove(path)
        } else if is_folder(path) {
            keeping_time(path, || self.hide_lower_contents(path))
        } else {
            Ok(())
        }
    }

    pub(super) fn hide_lower_contents(&mut self, folder: &Path) -> io::Result<()> {
        if self.made_opaque.insert(self.hasher.hash_one(folder)) {
            for entry in fs::read_dir(folder)? {
                self.hide_lower(&entry?.path())?;
            }
        }
        Ok(())
    }
}

pub(super) fn is_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_dir())
}

/// Removes whatever is at a path, if anything is.
pub(super) fn remove(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::IsADirectory => fs::remove_dir_all(path),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    }
}

/// Changes what is in a folder without changing the time that the image gives it.
pub(super) fn keeping_time(folder: &Path, edit: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    let modified = folder.metadata()?.mtime();
    edit()?;
    set_time(folder, modified)
}

pub(super) fn set_time(path: &Path, seconds: i64) -> io::Result<()> {
    let time = Timespec { tv_sec: seconds, tv_nsec: 0 };
    let times = Timestamps { last_access: time, last_modification: time };
    Ok(rustix::fs::utimensat(CWD, path, &times, AtFlags::SYMLINK_NOFOLLOW)?)
}

//! Handles on folders, from which no path leads out or through a symlink.
//!
//! Paths are bytes, relative to the volume, with one `/` between names and none at either end.

use std::{
    fs::File,
    io::{self, Read},
    os::fd::{AsFd, BorrowedFd, OwnedFd},
};

use bstr::ByteSlice;
use rustix::{
    fs::{AtFlags, Dir, FileType, Mode, OFlags, Stat},
    io::Errno,
};

/// The kernel takes paths shorter than this, so longer ones are followed in steps.
const PATH_MAX: usize = if cfg!(target_os = "linux") { 4096 } else { 1024 };

/// The folder, which is empty at the top of the volume, and the name.
pub(crate) fn split(path: &[u8]) -> (&[u8], &[u8]) {
    path.rsplit_once_str("/").unwrap_or((b"", path))
}

pub(crate) fn join(folder: &[u8], name: &[u8]) -> Vec<u8> {
    if folder.is_empty() { name.to_vec() } else { [folder, b"/", name].concat() }
}

/// The rest of `path` if it is inside `folder`, and nothing but an empty path if it is `folder`.
pub(crate) fn below<'a>(folder: &[u8], path: &'a [u8]) -> Option<&'a [u8]> {
    let rest = path.strip_prefix(folder)?;
    if rest.is_empty() || folder.is_empty() { Some(rest) } else { rest.strip_prefix(b"/") }
}

/// The folders that hold a path, outermost first.
pub(crate) fn ancestors(path: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    memchr::memchr_iter(b'/', path).map(|slash| &path[..slash])
}

pub(crate) fn kind_of(stat: &Stat) -> FileType {
    FileType::from_raw_mode(stat.st_mode)
}

#[cfg(target_os = "linux")]
fn open_beneath(base: BorrowedFd, path: &[u8], flags: OFlags) -> rustix::io::Result<OwnedFd> {
    use rustix::fs::ResolveFlags;
    let confined = ResolveFlags::BENEATH | ResolveFlags::NO_SYMLINKS;
    rustix::fs::openat2(base, path, flags | OFlags::CLOEXEC, Mode::empty(), confined)
}

/// Nothing refuses `..` here, where the only paths are those that a walk has found.
#[cfg(target_os = "macos")]
fn open_beneath(base: BorrowedFd, path: &[u8], flags: OFlags) -> rustix::io::Result<OwnedFd> {
    rustix::fs::openat(base, path, flags | OFlags::CLOEXEC | OFlags::NOFOLLOW_ANY, Mode::empty())
}

#[cfg(target_os = "linux")]
const NO_ACCESS_TIME: OFlags = OFlags::NOATIME;
#[cfg(target_os = "macos")]
const NO_ACCESS_TIME: OFlags = OFlags::empty();

pub(crate) struct Folder(OwnedFd);

impl Folder {
    pub(crate) fn open(base: impl AsFd, mut path: &[u8]) -> rustix::io::Result<Self> {
        let mut reached: Option<Self> = None;
        loop {
            let from = reached.as_ref().map_or(base.as_fd(), Self::as_fd);
            if path.len() < PATH_MAX {
                let path = if path.is_empty() { b"." } else { path };
                return open_beneath(from, path, OFlags::DIRECTORY).map(Self);
            }
            let step = path[..PATH_MAX].rfind_byte(b'/').ok_or(Errno::NAMETOOLONG)?;
            reached = Some(Self(open_beneath(from, &path[..step], OFlags::DIRECTORY)?));
            path = &path[step + 1..];
        }
    }

    pub(crate) fn stat(&self, name: impl AsRef<[u8]>) -> rustix::io::Result<Stat> {
        rustix::fs::statat(self, name.as_ref(), AtFlags::SYMLINK_NOFOLLOW)
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.stat(name).is_ok()
    }

    pub(crate) fn kind(&self, name: &str) -> Option<FileType> {
        self.stat(name).ok().as_ref().map(kind_of)
    }

    /// Opens a regular file, without waiting if a FIFO has taken its place.
    pub(crate) fn open_file(&self, name: &[u8]) -> rustix::io::Result<(File, Stat)> {
        let file = match open_beneath(self.as_fd(), name, OFlags::NONBLOCK | NO_ACCESS_TIME) {
            // Outside a worker, only a file's owner may leave its time of access alone.
            Err(Errno::PERM) => open_beneath(self.as_fd(), name, OFlags::NONBLOCK)?,
            opened => opened?,
        };
        let stat = rustix::fs::fstat(&file)?;
        if kind_of(&stat).is_file() { Ok((file.into(), stat)) } else { Err(Errno::INVAL) }
    }

    /// The first `limit` bytes of a regular file.
    pub(crate) fn read(&self, name: impl AsRef<[u8]>, limit: u64) -> io::Result<Vec<u8>> {
        let (file, stat) = self.open_file(name.as_ref())?;
        let mut bytes = Vec::with_capacity(limit.min(stat.st_size as u64) as usize);
        file.take(limit).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// A settings file, if there is one to read.
    pub(crate) fn text(&self, name: &str) -> Option<String> {
        self.read(name, 1 << 20).ok().map(|bytes| bytes.to_str_lossy().into_owned())
    }

    pub(crate) fn names(
        &self,
    ) -> rustix::io::Result<impl Iterator<Item = rustix::io::Result<Vec<u8>>> + use<>> {
        let names = Dir::read_from(self)?.map(|entry| Ok(entry?.file_name().to_bytes().to_vec()));
        Ok(names.filter(|name| !matches!(name.as_deref(), Ok(b"." | b".."))))
    }
}

impl AsFd for Folder {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

/// Keeps the last folder open, since a folder's files come one after another.
#[derive(Default)]
pub(crate) struct LastFolder(Option<(Vec<u8>, Folder)>);

impl LastFolder {
    pub(crate) fn get_or_open<E>(
        &mut self,
        path: &[u8],
        open: impl FnOnce() -> Result<Folder, E>,
    ) -> Result<&Folder, E> {
        let last = match self.0.take() {
            Some(last) if last.0 == path => last,
            _ => (path.to_vec(), open()?),
        };
        Ok(&self.0.insert(last).1)
    }
}

//! Reads the files that a walk has listed, and that may have changed since.

use std::{
    fs::File,
    io,
    os::fd::{AsFd, BorrowedFd},
};

use bstr::ByteSlice;
use rustix::{
    buffer::spare_capacity,
    fs::{FileType, Stat},
    io::Errno,
};
use sablon_protocol::Result;

use crate::{
    errors::{Reading, shown, too_large, unreadable},
    folder::{Folder, LastFolder, kind_of, split},
    format::{Attributes, Entry, is_kept_xattr},
};

/// They must fit in a zip's extra field. On ext4 they have one block of 4 KiB.
const MAX_XATTRS_LEN: usize = 60 << 10;

pub(super) struct Source<'a> {
    volume: BorrowedFd<'a>,
    last: LastFolder,
}

impl<'a> Source<'a> {
    pub(super) fn new(volume: BorrowedFd<'a>) -> Self {
        Self { volume, last: LastFolder::default() }
    }

    /// An entry of any kind with its content, unless it has vanished.
    pub(super) fn read(&mut self, path: &[u8], listed: &Stat) -> Result<Option<(Entry, Vec<u8>)>> {
        let bare = || Entry::empty(path, Attributes::of(listed));
        match kind_of(listed) {
            FileType::RegularFile => {
                let Some((entry, file, size)) = self.open(path)? else { return Ok(None) };
                // A file that was small when it was listed must not take much memory now.
                let content = read_up_to(&file, 0, size.min(listed.st_size as u64));
                Ok(Some((entry, content.map_err(|error| unreadable(path, &error))?)))
            }
            FileType::Directory => {
                let folder = self.at(path, |parent, name| Folder::open(parent, name))?;
                folder.map(|folder| Ok((describe(path, folder, listed)?, Vec::new()))).transpose()
            }
            FileType::Symlink => {
                let target =
                    self.at(path, |parent, name| rustix::fs::readlinkat(parent, name, []))?;
                Ok(target.map(|target| (bare(), target.into_bytes())))
            }
            _ => Ok(Some((bare(), Vec::new()))),
        }
    }

    /// A regular file with its size, unless it has vanished.
    pub(super) fn open(&mut self, path: &[u8]) -> Result<Option<(Entry, File, u64)>> {
        let Some((file, stat)) = self.at(path, Folder::open_file)? else { return Ok(None) };
        Ok(Some((describe(path, &file, &stat)?, file, stat.st_size as u64)))
    }

    fn at<T>(
        &mut self,
        path: &[u8],
        act: impl FnOnce(&Folder, &[u8]) -> rustix::io::Result<T>,
    ) -> Result<Option<T>> {
        let (parent, name) = split(path);
        let parent = self.last.get_or_open(parent, || Folder::open(self.volume, parent));
        parent.and_then(|parent| act(parent, name)).unless_vanished(path)
    }
}

fn describe(path: &[u8], file: impl AsFd, stat: &Stat) -> Result<Entry> {
    let xattrs = xattrs(file.as_fd()).map_err(|error| unreadable(path, &error.into()))?;
    let len: usize = xattrs.iter().map(|(name, value)| name.len() + value.len() + 4).sum();
    if len > MAX_XATTRS_LEN {
        return Err(too_large(format!("{} has too many extended attributes", shown(path))));
    }
    Ok(Entry::empty(path, Attributes { xattrs, ..Attributes::of(stat) }))
}

fn xattrs(file: BorrowedFd) -> rustix::io::Result<Vec<(Vec<u8>, Vec<u8>)>> {
    const KERNEL_MAX: usize = 64 << 10;
    if let Ok(0) | Err(Errno::NOTSUP) = rustix::fs::flistxattr_query(file) {
        return Ok(Vec::new());
    }
    let mut names = Vec::with_capacity(KERNEL_MAX);
    rustix::fs::flistxattr(file, spare_capacity(&mut names))?;
    let (mut xattrs, mut value) = (Vec::new(), vec![0; KERNEL_MAX]);
    for name in names.split_str("\0").filter(|name| is_kept_xattr(name)) {
        match rustix::fs::fgetxattr(file, name, &mut value) {
            Ok(len) => xattrs.push((name.to_vec(), value[..len].to_vec())),
            // Removed meanwhile, or a capability that belongs to another user namespace.
            Err(Errno::NODATA | Errno::OVERFLOW) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(xattrs)
}

/// Gives less than `len` only if the file ends first.
pub(super) fn read_up_to(file: &File, offset: u64, len: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(len as usize);
    while (bytes.len() as u64) < len {
        let offset = offset + bytes.len() as u64;
        match rustix::io::pread(file, spare_capacity(&mut bytes), offset) {
            Ok(0) => break,
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
    }
    bytes.truncate(len as usize);
    Ok(bytes)
}

//! Makes each kind of file on the volume. Nothing is ever replaced, nor a symlink followed.

use std::{
    fs::File,
    io,
    os::{
        fd::{AsFd, BorrowedFd},
        unix::fs::FileExt,
    },
};

use rustix::{
    fs::{self, AtFlags, FileType, Gid, Mode, OFlags, Timespec, Timestamps, Uid, XattrFlags},
    io::Errno,
};
use sablon_protocol::guest::USER_ID;

use super::{content::Sink, item::Item};
use crate::{
    errors::Fault,
    folder::{Folder, ancestors, kind_of, split},
    format::{Attributes, is_kept_xattr},
};

type Result<T, E = Errno> = std::result::Result<T, E>;

/// The unit in which ext4 leaves holes.
const BLOCK: usize = 4096;

const FOLDER_MODE: Mode = Mode::from_raw_mode(0o755);

/// Opens a folder, and makes it if its entry is lost, still to come, or not in the zip at all.
pub(crate) fn reach(volume: BorrowedFd, path: &[u8]) -> Result<Folder> {
    let mut missing = Vec::new();
    let mut upwards = [path].into_iter().chain(ancestors(path).rev());
    let existing = loop {
        let path = upwards.next().unwrap_or_default();
        match Folder::open(volume, path) {
            Err(Errno::NOENT) if !path.is_empty() => missing.push(split(path).1),
            opened => break opened?,
        }
    };
    missing.into_iter().rev().try_fold(existing, |parent, name| {
        folder(&parent, name)?;
        let made = Folder::open(&parent, name)?;
        fs::fchown(&made, Some(Uid::from_raw(USER_ID)), Some(Gid::from_raw(USER_ID)))?;
        fs::fchmod(&made, FOLDER_MODE)?;
        Ok(made)
    })
}

pub(super) fn folder(parent: &Folder, name: &[u8]) -> Result<()> {
    match fs::mkdirat(parent, name, FOLDER_MODE) {
        Err(Errno::EXIST) if kind_of(&parent.stat(name)?).is_dir() => Ok(()),
        made => made,
    }
}

/// If `fill` fails, no file is left.
pub(super) fn file(
    parent: &Folder,
    name: &[u8],
    item: &Item,
    fill: impl FnOnce(Sink) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
    let mode = Mode::from_raw_mode(item.attributes.mode & 0o777);
    let file = File::from(fs::openat(parent, name, flags, mode)?);
    let filled = if item.attributes.sparse {
        fill(&|offset, bytes| write_around_zeros(&file, offset, bytes))
            .and_then(|()| Ok(file.set_len(item.sums.size)?))
    } else {
        fill(&|offset, bytes| file.write_all_at(bytes, offset))
    };
    let finished = filled.and_then(|()| Ok(apply(&file, &item.attributes)?));
    if finished.is_err() {
        fs::unlinkat(parent, name, AtFlags::empty())?;
    }
    finished
}

fn write_around_zeros(file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
    let (ragged, aligned) = bytes.split_at(bytes.len().min(offset.wrapping_neg() as usize % BLOCK));
    let (mut unwritten, mut position) = (0, 0);
    for block in [ragged].into_iter().chain(aligned.chunks(BLOCK)) {
        if block == &[0; BLOCK][..block.len()] {
            file.write_all_at(&bytes[unwritten..position], offset + unwritten as u64)?;
            unwritten = position + block.len();
        }
        position += block.len();
    }
    file.write_all_at(&bytes[unwritten..], offset + unwritten as u64)
}

pub(super) fn symlink(parent: &Folder, name: &[u8], target: &[u8], item: &Item) -> Result<()> {
    fs::symlinkat(target, parent, name)?;
    let (uid, gid) = owner(&item.attributes)?;
    fs::chownat(parent, name, Some(uid), Some(gid), AtFlags::SYMLINK_NOFOLLOW)?;
    fs::utimensat(parent, name, &times(&item.attributes), AtFlags::SYMLINK_NOFOLLOW)
}

pub(super) fn fifo(parent: &Folder, name: &[u8], item: &Item) -> Result<()> {
    fs::mknodat(parent, name, FileType::Fifo, Mode::RUSR, 0)?;
    let flags = OFlags::NONBLOCK | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    apply(fs::openat(parent, name, flags, Mode::empty())?, &item.attributes)
}

pub(super) fn link(volume: BorrowedFd, first: &[u8], parent: &Folder, name: &[u8]) -> Result<()> {
    let (first_parent, first_name) = split(first);
    fs::linkat(Folder::open(volume, first_parent)?, first_name, parent, name, AtFlags::empty())
}

/// In this order, since a change of owner clears setuid and capabilities.
pub(super) fn apply(file: impl AsFd, attributes: &Attributes) -> Result<()> {
    // A look costs far less than a change, which goes through the journal.
    let now = fs::fstat(&file)?;
    if (now.st_uid, now.st_gid) != (attributes.uid, attributes.gid) {
        let (uid, gid) = owner(attributes)?;
        fs::fchown(&file, Some(uid), Some(gid))?;
    }
    for (name, value) in attributes.xattrs.iter().filter(|(name, _)| is_kept_xattr(name)) {
        match fs::fsetxattr(&file, &name[..], value, XattrFlags::empty()) {
            // A file is worth more than an attribute that this machine does not allow.
            Ok(()) | Err(Errno::NOTSUP | Errno::PERM | Errno::INVAL | Errno::RANGE) => {}
            Err(error) => return Err(error),
        }
    }
    if now.st_mode != attributes.mode {
        fs::fchmod(&file, Mode::from_raw_mode(attributes.mode))?;
    }
    fs::futimens(&file, &times(attributes))
}

fn owner(attributes: &Attributes) -> Result<(Uid, Gid)> {
    // To the kernel this id means "as it is".
    if attributes.uid == u32::MAX || attributes.gid == u32::MAX {
        return Err(Errno::INVAL);
    }
    Ok((Uid::from_raw(attributes.uid), Gid::from_raw(attributes.gid)))
}

fn times(attributes: &Attributes) -> Timestamps {
    let last_access = Timespec { tv_sec: 0, tv_nsec: fs::UTIME_OMIT };
    Timestamps { last_access, last_modification: attributes.modified }
}

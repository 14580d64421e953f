//! Applies one layer, a tar of changes, to `/`. Only a confined thread may call this.
//!
//! Device nodes and extended attributes are left out: the first would reach the host's hardware,
//! and the second could steer overlayfs.

use std::{
    cell::Cell,
    ffi::OsStr,
    fs::{self, File},
    io::{self, Read},
    os::unix::{
        ffi::OsStrExt,
        fs::{lchown, symlink},
    },
    path::{Component, Path, PathBuf},
};

use rustix::fs::{CWD, FileType, Mode};
use tar::{Archive, Entry, EntryType, Header};

use super::tree::{self, Changes};

const WHITEOUT: &[u8] = b".wh.";
const OPAQUE: &[u8] = b".wh..opq";
/// Bounds the long names and extended headers before an entry, which `tar` holds in memory.
const MAX_HEADERS: u64 = 1 << 20;

/// What an image's remaining layers may still hold.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    pub(super) bytes: u64,
    pub(super) entries: u64,
}

impl Allowance {
    pub(super) const FOR_AN_IMAGE: Self = Self { bytes: 32 << 30, entries: 2_000_000 };

    fn spend(&mut self, bytes: u64, entries: u64) -> io::Result<()> {
        let over = |what| io::Error::other(format!("the image holds too many {what}"));
        self.bytes = self.bytes.checked_sub(bytes).ok_or_else(|| over("bytes"))?;
        self.entries = self.entries.checked_sub(entries).ok_or_else(|| over("files"))?;
        Ok(())
    }
}

pub(super) fn apply(mut body: impl Read, allowance: &mut Allowance) -> io::Result<()> {
    let ration = Cell::new(MAX_HEADERS);
    let mut changes = Changes::default();
    for entry in Archive::new(Rationed { reader: &mut body, ration: &ration }).entries()? {
        let mut entry = entry?;
        allowance.spend(entry.size(), 1)?;
        ration.set(entry.size());

        let path = entry.path()?.into_owned();
        apply_entry(&mut entry, &path, &mut changes).map_err(|error| {
            let path = format!("{path:?}");
            io::Error::new(error.kind(), format!("{path:.200}: {error}"))
        })?;
        allowance.spend(0, changes.take_implied_folders())?;
        io::copy(&mut entry, &mut io::sink())?;
        ration.set(MAX_HEADERS);
    }
    // The sender ends the body only once its digest has proved right, so that end is awaited.
    let padding = io::copy(&mut body.take(allowance.bytes + 1), &mut io::sink())?;
    allowance.spend(padding, 0)
}

fn apply_entry(entry: &mut Entry<impl Read>, path: &Path, changes: &mut Changes) -> io::Result<()> {
    let kind = entry.header().entry_type();
    let path = from_root(path)?;
    let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return Ok(()) };
    if kind.is_pax_global_extensions() {
        return Ok(());
    }

    let folder = changes.enter(folder)?;
    tree::keeping_time(&folder, || match name.as_bytes().strip_prefix(WHITEOUT) {
        Some(OPAQUE) => changes.hide_lower_contents(&folder),
        Some(b"" | b"." | b"..") => Err(io::Error::other("this whiteout names no file")),
        Some(hidden) => changes.hide_lower(&folder.join(OsStr::from_bytes(hidden))),
        None => {
            let path = folder.join(name);
            changes.record(&path);
            create(entry, &path)
        }
    })
}

fn create(entry: &mut Entry<impl Read>, path: &Path) -> io::Result<()> {
    let kind = entry.header().entry_type();
    if kind.is_dir() && tree::is_folder(path) {
        return set_attributes(path, entry.header());
    }
    tree::remove(path)?;
    let target = entry.link_name()?.unwrap_or_default().into_owned();
    match kind {
        EntryType::Char | EntryType::Block => return Ok(()),
        EntryType::Link => return fs::hard_link(from_root(&target)?, path),
        EntryType::Symlink => symlink(target, path)?,
        EntryType::Directory => fs::create_dir(path)?,
        EntryType::Fifo => rustix::fs::mknodat(CWD, path, FileType::Fifo, Mode::empty(), 0)?,
        _ => {
            if io::copy(entry, &mut File::create_new(path)?)? < entry.size() {
                return Err(io::Error::other("the layer ends inside this file"));
            }
        }
    }
    set_attributes(path, entry.header())
}

fn set_attributes(path: &Path, header: &Header) -> io::Result<()> {
    let id = |id: u64| u32::try_from(id).map_err(|_| io::Error::other("its owner is out of range"));
    // The owner comes first, since changing it clears setuid.
    lchown(path, Some(id(header.uid()?)?), Some(id(header.gid()?)?))?;
    if !header.entry_type().is_symlink() {
        rustix::fs::chmod(path, Mode::from_raw_mode(header.mode()? & 0o7777))?;
    }
    tree::set_time(path, header.mtime()?.try_into().unwrap_or(0))
}

fn from_root(path: &Path) -> io::Result<PathBuf> {
    if path.components().any(|part| part == Component::ParentDir) {
        return Err(io::Error::other("a path in a layer may not hold `..`"));
    }
    Ok(Path::new("/").join(path).components().collect())
}

/// Fails once more is read than the ration, which its owner renews.
struct Rationed<'a, R> {
    reader: R,
    ration: &'a Cell<u64>,
}

impl<R: Read> Read for Rationed<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        let left = self.ration.get().checked_sub(count as u64);
        self.ration.set(left.ok_or_else(|| io::Error::other("an entry's headers are too long"))?);
        Ok(count)
    }
}

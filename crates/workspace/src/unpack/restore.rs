//! The order of a restore: files on every core, then the further names of hard links, and last the
//! folders' own attributes, which anything made inside would change or inherit.

use std::{
    collections::HashMap,
    os::fd::BorrowedFd,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use parking_lot::Mutex;
use rustix::fs::FileType;
use sablon_protocol::Result;

use super::{archive::Archive, content::Reader, item::Item, listing::Record, target};
use crate::{
    errors::Fault,
    folder::{Folder, LastFolder, below, split},
};

/// With the checksum, since an inode that a running sandbox frees is soon another file's.
type LinkGroup = (u64, u32);

pub(super) struct Restore<'a> {
    archive: &'a Archive<'a>,
    volume: BorrowedFd<'a>,
    roots: &'a [&'a str],
    entries: AtomicU64,
    bytes: AtomicU64,
    // These three hold indexes of records.
    folders: Mutex<Vec<u32>>,
    first_names: Mutex<HashMap<LinkGroup, u32>>,
    further_names: Mutex<Vec<u32>>,
}

impl<'a> Restore<'a> {
    /// Gives the number of entries restored, and the bytes of their files.
    pub(super) fn run(
        archive: &'a Archive,
        volume: BorrowedFd<'a>,
        roots: &'a [&'a str],
    ) -> Result<(u64, u64)> {
        let restore = Self {
            archive,
            volume,
            roots,
            entries: AtomicU64::new(0),
            bytes: AtomicU64::new(0),
            folders: Mutex::default(),
            first_names: Mutex::default(),
            further_names: Mutex::default(),
        };
        archive.each(|reader, last, item| restore.first_pass(reader, last, item))?;
        restore.revisit(&restore.further_names, Self::link)?;
        restore.revisit(&restore.folders, |_, _, path, item| {
            Ok(target::apply(Folder::open(volume, path)?, &item.attributes)?)
        })?;
        Ok((restore.entries.into_inner(), restore.bytes.into_inner()))
    }

    fn first_pass(
        &self,
        reader: &mut Reader,
        last: &mut LastFolder,
        item: &Item,
    ) -> Result<(), Fault> {
        let Some(path) = self.archive.layout.place(&item.path) else {
            return self.archive.check_content(reader, item);
        };
        if !self.roots.iter().any(|root| below(root.as_bytes(), &path).is_some()) {
            return Ok(());
        }
        let index =
            self.archive.listing.records.partition_point(|it| it.offset < item.offset) as u32;
        if let Some(group) = link_group(item)
            && *self.first_names.lock().entry(group).or_insert(index) != index
        {
            self.further_names.lock().push(index);
            return Ok(());
        }
        self.make(reader, last, &path, item)?;
        if item.attributes.kind().is_dir() {
            self.folders.lock().push(index);
        }
        Ok(())
    }

    fn make(
        &self,
        reader: &mut Reader,
        last: &mut LastFolder,
        path: &[u8],
        item: &Item,
    ) -> Result<(), Fault> {
        let (parent, name) = place_of(path, item)?;
        let parent = last.get_or_open(parent, || target::reach(self.volume, parent))?;
        match item.attributes.kind() {
            FileType::Directory => target::folder(parent, name)?,
            FileType::Symlink => target::symlink(parent, name, reader.small(item)?, item)?,
            FileType::Fifo => target::fifo(parent, name, item)?,
            _ => target::file(parent, name, item, |sink| self.archive.content(reader, item, sink))?,
        }
        self.count(item);
        Ok(())
    }

    fn link(&self, reader: &mut Reader, path: &[u8], item: &Item) -> Result<(), Fault> {
        let first = link_group(item).and_then(|group| self.first_names.lock().get(&group).copied());
        let first = first.and_then(|first| {
            let first = Item::read(&mut reader.window, self.record(first));
            self.archive.layout.place(&first.ok()?.path)
        });
        let (parent, name) = place_of(path, item)?;
        let parent = target::reach(self.volume, parent)?;
        if first.is_some_and(|first| target::link(self.volume, &first, &parent, name).is_ok()) {
            self.count(item);
            return Ok(());
        }
        // The first name was lost, and each has the whole content.
        self.make(reader, &mut LastFolder::default(), path, item)
    }

    fn revisit(
        &self,
        indexes: &Mutex<Vec<u32>>,
        act: impl Fn(&Self, &mut Reader, &[u8], &Item) -> Result<(), Fault>,
    ) -> Result<()> {
        let mut indexes = indexes.lock();
        indexes.sort_unstable();
        let mut reader = Reader::new(self.archive.zip);
        indexes.iter().try_for_each(|&index| {
            self.archive.visit(&mut reader, self.record(index), |reader, item| {
                let path = self.archive.layout.place(&item.path).ok_or(Fault::DAMAGED)?;
                act(self, reader, &path, item)
            })
        })
    }

    fn record(&self, index: u32) -> &Record {
        &self.archive.listing.records[index as usize]
    }

    fn count(&self, item: &Item) {
        self.entries.fetch_add(1, Relaxed);
        if item.attributes.kind().is_file() {
            self.bytes.fetch_add(item.sums.size, Relaxed);
        }
    }
}

fn link_group(item: &Item) -> Option<LinkGroup> {
    let group = item.attributes.link_group.filter(|_| !item.attributes.kind().is_dir())?;
    Some((group, item.sums.crc))
}

/// The host opens what is at the top of a volume, so only folders are made there.
fn place_of<'p>(path: &'p [u8], item: &Item) -> Result<(&'p [u8], &'p [u8]), Fault> {
    match split(path) {
        (b"", _) if !item.attributes.kind().is_dir() => Err(Fault::Entry("is not a folder")),
        place => Ok(place),
    }
}

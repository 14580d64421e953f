//! An opened zip, and a way through its entries on every core.

use std::fs::File;

use parking_lot::Mutex;
use rayon::prelude::*;
use sablon_protocol::{Code, OrInternal, Result, archive::MAX_LISTED};

use super::{
    Damage, MAX_HOLES,
    content::{self, Reader, Sink, is_small},
    item::Item,
    layout::{Clues, Layout},
    listing::{Listing, Record},
    origin,
    scan::scan,
    window::{Window, Zip},
};
use crate::{
    errors::{Fault, list, refused},
    format::{cuts::Cuts, manifest::Manifest},
    work::{Meter, Report},
};

/// How much a thread takes at a time, counting [`ENTRY_WEIGHT`] for each entry beside its bytes.
const BATCH_WEIGHT: u64 = 4 << 20;
const ENTRY_WEIGHT: u64 = 16 << 10;

pub(super) struct Archive<'a> {
    pub zip: Zip<'a>,
    pub listing: Listing,
    pub layout: Layout,
    pub is_ours: bool,
    pub manifest: Option<Manifest>,
    pub meter: Meter<'a>,
    damage: Damage,
    lost: Mutex<Vec<String>>,
}

impl<'a> Archive<'a> {
    pub(super) fn open(file: &'a File, damage: Damage, report: Report<'a>) -> Result<Self> {
        Self::read(file, damage, false, report)
    }

    /// A download of the code is its owner's to edit, and is then as any other program's zip.
    pub(super) fn open_to_import(file: &'a File, report: Report<'a>) -> Result<Self> {
        Self::read(file, Damage::Refuse, true, report)
    }

    fn read(file: &'a File, damage: Damage, is_import: bool, report: Report<'a>) -> Result<Self> {
        let zip = Zip { file, len: file.metadata().or_internal("opening an archive")?.len() };
        let ours = origin::is_ours(zip);
        let meter = Meter::start(if ours { 2 * zip.len } else { zip.len }, report);
        let changed = ours && !origin::is_seal_intact(zip, &meter);
        let edited = changed && is_import && origin::is_our_code(zip);
        let (ours, changed) = (ours && !edited, changed && !edited);

        let mut lost = Vec::new();
        let listing = match Listing::read(zip) {
            Ok(listing) if !changed => listing,
            listed if damage == Damage::Refuse => listed?,
            listed => {
                let why = listed.err().unwrap_or_else(|| refused("none of it can be read"));
                Some(scan(zip, ours, &mut lost)?).filter(|it| !it.records.is_empty()).ok_or(why)?
            }
        };
        let records = &listing.records[..];
        let layout = match ours {
            true if origin::is_our_code(zip) => Layout::OUR_CODE,
            true => Layout::OURS,
            false => infer_layout(zip, records),
        };
        let manifest = read_manifest(zip, records, &layout)?;

        let archive = Self {
            zip,
            listing,
            layout,
            is_ours: ours,
            manifest,
            meter,
            damage,
            lost: Mutex::new(lost),
        };
        if changed && damage == Damage::Refuse {
            // This names the file, if the damage is in one. An import has yet to be measured.
            if !is_import || archive.first_beyond(MAX_HOLES).is_none() {
                archive.check()?;
            }
            return Err(refused("it is damaged, or was changed after it was written"));
        }
        Ok(archive)
    }

    /// The entry with which the files come to more than `room` bytes, if they do.
    pub(super) fn first_beyond(&self, room: u64) -> Option<Vec<u8>> {
        let (records, mut total) = (&self.listing.records, 0_u64);
        let index = records.iter().position(|record| {
            total = total.saturating_add(record.sums.size);
            total > room
        })?;
        Some(
            Item::read(&mut Window::new(self.zip), &records[index])
                .map_or_else(|it| it.0, |it| it.path),
        )
    }

    pub(super) fn check(&self) -> Result<()> {
        self.each(|reader, (): &mut (), item| self.check_content(reader, item))
    }

    pub(super) fn check_content(&self, reader: &mut Reader, item: &Item) -> Result<(), Fault> {
        self.content(reader, item, &|_, _| Ok(()))
    }

    pub(super) fn content(
        &self,
        reader: &mut Reader,
        item: &Item,
        sink: Sink,
    ) -> Result<(), Fault> {
        if is_small(item) {
            return Ok(sink(0, reader.small(item)?)?);
        }
        let uncut = Cuts::default();
        let cuts = self.listing.cuts.get(&item.offset).unwrap_or(&uncut);
        content::large(self.zip, item, cuts, &self.meter, sink)
    }

    /// Visits every entry, in parallel. Those of one batch come in order, and share a state.
    pub(super) fn each<S: Default>(
        &self,
        visit: impl Fn(&mut Reader, &mut S, &Item) -> Result<(), Fault> + Sync,
    ) -> Result<()> {
        let mut weight = 0_u64;
        let batches = self.listing.records.chunk_by(|record, _| {
            weight = weight.saturating_add(record.sums.size).saturating_add(ENTRY_WEIGHT);
            weight = if weight < BATCH_WEIGHT { weight } else { 0 };
            weight != 0
        });
        batches.collect::<Vec<_>>().into_par_iter().with_max_len(1).try_for_each(|batch| {
            let (mut reader, mut state, mut done) = (Reader::new(self.zip), S::default(), 0);
            for record in batch {
                self.visit(&mut reader, record, |reader, item| {
                    done += item.content_offset - item.offset;
                    done += if is_small(item) { item.sums.packed } else { 0 };
                    visit(reader, &mut state, item)
                })?;
            }
            self.meter.advance(done);
            Ok(())
        })
    }

    /// In a salvage, a fault of the entry's own loses it and stops nothing.
    pub(super) fn visit(
        &self,
        reader: &mut Reader,
        record: &Record,
        visit: impl FnOnce(&mut Reader, &Item) -> Result<(), Fault>,
    ) -> Result<()> {
        let visited = Item::read(&mut reader.window, record)
            .and_then(|item| visit(reader, &item).map_err(|fault| (item.path, fault)));
        let Err((name, fault)) = visited else { return Ok(()) };
        let error = fault.at(&name);
        if self.damage == Damage::Refuse || error.code != Code::RestoreFailed {
            return Err(error);
        }
        list(&mut self.lost.lock(), &name);
        Ok(())
    }

    pub(super) fn into_lost(self) -> Vec<String> {
        let mut lost = self.lost.into_inner();
        lost.sort();
        lost.dedup();
        lost.truncate(MAX_LISTED);
        lost
    }
}

fn readable_items(zip: Zip, records: &[Record]) -> impl Iterator<Item = Item> {
    let mut window = Window::new(zip);
    records.iter().filter_map(move |record| Item::read(&mut window, record).ok())
}

fn infer_layout(zip: Zip, records: &[Record]) -> Layout {
    let mut clues = Clues::default();
    readable_items(zip, records).for_each(|it| clues.note(&it.path, it.attributes.kind().is_dir()));
    clues.conclude()
}

fn read_manifest(zip: Zip, records: &[Record], layout: &Layout) -> Result<Option<Manifest>> {
    let Some(path) = layout.manifest_path() else { return Ok(None) };
    let Some(item) = readable_items(zip, records).find(|it| it.path == path) else {
        return Ok(None);
    };
    Reader::new(zip).small(&item).map_or(Ok(None), Manifest::parse)
}

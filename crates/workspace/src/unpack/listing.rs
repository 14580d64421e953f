//! Where a zip's entries are, according to its central directory.

use std::{collections::HashMap, iter};

use rawzip::{
    CreatorSystem, MAX_CENTRAL_DIRECTORY_RECORD_SIZE, ZipArchive, ZipFileHeaderRecord, ZipLocator,
};
use sablon_protocol::Result;

use super::window::{Window, Zip};
use crate::{
    errors::refused,
    format::{
        LOCAL_SIGNATURE, MAX_ENTRIES, Sums,
        cuts::{self, Cuts},
    },
};

/// With so many large files there is work for every thread without cutting any more of them.
const MAX_CUT_ENTRIES: usize = 4096;

pub(super) struct Listing {
    /// In the order of their entries.
    pub records: Vec<Record>,
    /// By the offset of their entry.
    pub cuts: HashMap<u64, Cuts>,
}

/// Small, as there may be millions: the name is read from the local header when it is needed.
#[derive(Clone, Copy)]
pub(super) struct Record {
    pub offset: u64,
    pub sums: Sums,
    /// Another program's zip protects a name only by holding it twice.
    pub name_crc: u32,
    /// Only from a zip that was made on Unix.
    pub mode: Option<u16>,
}

impl Record {
    pub(super) fn of(central: &ZipFileHeaderRecord) -> Self {
        let system = central.version_made_by().creator_system();
        let on_unix = system == CreatorSystem::UNIX || system == CreatorSystem::MACOS;
        Self {
            offset: central.local_header_offset(),
            sums: Sums {
                crc: central.crc32(),
                packed: central.compressed_size_hint(),
                size: central.uncompressed_size_hint(),
            },
            name_crc: crc32fast::hash(central.file_path().as_bytes()),
            mode: on_unix.then_some((central.external_attributes() >> 16) as u16),
        }
    }
}

impl Listing {
    pub(super) fn read(zip: Zip) -> Result<Self> {
        let (mut records, mut cuts) = (Vec::new(), HashMap::new());
        read_directory(zip, |central| {
            let record = Record::of(central);
            let field = central.extra_fields().find(|(id, _)| id.as_u16() == cuts::FIELD);
            if let Some((_, field)) = field.filter(|_| cuts.len() < MAX_CUT_ENTRIES) {
                cuts.extend(Cuts::decode(field, record.sums).map(|cuts| (record.offset, cuts)));
            }
            records.push(record);
        })?;
        records.sort_unstable_by_key(|record| record.offset);
        // Entries that share their bytes let a small zip unpack to terabytes.
        let overlap = |[a, b]: &[Record; 2]| a.offset.saturating_add(a.sums.packed) >= b.offset;
        if records.array_windows().any(overlap) {
            return Err(refused("its files overlap"));
        }
        Ok(Self { records, cuts })
    }
}

/// Visits as much of the directory as can be read, and fails if that is not all of it.
pub(super) fn read_directory(zip: Zip, mut visit: impl FnMut(&ZipFileHeaderRecord)) -> Result<()> {
    let mut buffer = vec![0; MAX_CENTRAL_DIRECTORY_RECORD_SIZE];
    let directory = locate(zip, &mut buffer)?;
    let damaged = || refused("its list of files is damaged");
    let (mut entries, mut count) = (directory.entries(&mut buffer), 0);
    while let Some(central) = entries.next_entry().map_err(|_| damaged())? {
        count += 1;
        check_count(count)?;
        visit(&central);
    }
    // Some programs let the count wrap round instead of using Zip64.
    if count as u16 == directory.entries_hint() as u16 { Ok(()) } else { Err(damaged()) }
}

fn locate<'a>(zip: Zip<'a>, buffer: &mut [u8]) -> Result<ZipArchive<Zip<'a>>> {
    let found = ZipLocator::new().locate_in_reader(zip, buffer, zip.len).ok();
    if Window::new(zip).get(0, LOCAL_SIGNATURE.len()) != Some(LOCAL_SIGNATURE) {
        return found
            .ok_or_else(|| refused(if zip.len == 0 { "it is empty" } else { "it is not a zip" }));
    }
    // The last directory in a zip that is cut short may be that of another zip inside it.
    let lists_first_entry = |directory: &ZipArchive<Zip>| {
        let mut entries = directory.entries(buffer);
        let mut offsets = iter::from_fn(|| Some(entries.next_entry().ok()??.local_header_offset()));
        offsets.any(|offset| offset == 0)
    };
    found.filter(lists_first_entry).ok_or_else(|| refused("it is cut short, or its end is damaged"))
}

pub(super) fn check_count(entries: usize) -> Result<()> {
    if entries > MAX_ENTRIES {
        return Err(refused(format!("it holds more than {MAX_ENTRIES} files")));
    }
    Ok(())
}

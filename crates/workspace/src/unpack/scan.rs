//! Finds the entries of a damaged zip by their local headers. What is left of the central
//! directory serves as a second opinion, and to name what is gone.

use std::collections::HashMap;

use sablon_protocol::Result;

use super::{
    listing::{Listing, Record, check_count, read_directory},
    window::{Window, Zip},
};
use crate::{
    errors::{list, shown},
    format::{
        CENTRAL_SIGNATURE, DESCRIPTOR_SIGNATURE, Framing, LOCAL_SIGNATURE, LocalHeader, Sums,
    },
};

/// The search for a descriptor that is gone reads all the rest of the zip.
const MAX_FAILED_SEARCHES: u32 = 16;

pub(super) fn scan(zip: Zip, ours: bool, lost: &mut Vec<String>) -> Result<Listing> {
    let mut scanner = Scanner { window: Window::new(zip), len: zip.len, failed_searches: 0 };
    let (mut records, mut glimpsed) = scanner.follow_headers(ours)?;

    let scanned = records.len();
    let directory = read_directory(zip, |central| {
        let (name, central) = (central.file_path().as_bytes(), Record::of(central));
        match records[..scanned].binary_search_by_key(&central.offset, |record| record.offset) {
            Ok(index) => records[index].mode = central.mode,
            Err(_) if scanner.window.header(central.offset).is_some_and(|it| it.name == name) => {
                records.push(central);
            }
            Err(_) => list(lost, name),
        }
    });
    if directory.is_err() {
        lost.append(&mut glimpsed);
    }
    records.sort_unstable_by_key(|record| record.offset);
    records.dedup_by_key(|record| record.offset);
    Ok(Listing { records, cuts: HashMap::new() })
}

struct Scanner<'a> {
    window: Window<'a>,
    len: u64,
    failed_searches: u32,
}

impl Scanner<'_> {
    /// The entries that have both ends, and all that can be said of the others.
    fn follow_headers(&mut self, ours: bool) -> Result<(Vec<Record>, Vec<String>)> {
        let (mut records, mut lost) = (Vec::new(), Vec::new());
        let (mut from, mut expected, mut last_name) = (0, 0, Vec::new());
        while let Some(offset) = self.window.find(LOCAL_SIGNATURE, from) {
            from = offset + 1;
            let header = self.window.header(offset).filter(|it| !ours || it.was_written_at(offset));
            let Some(header) = header else { continue };
            if offset != expected {
                list(&mut lost, &[b"what came before ", &header.name[..]].concat());
            }
            let content = offset + header.len;
            let sums = self.sums(&header, content);
            last_name = header.name;
            let Some(sums) = sums else {
                list(&mut lost, &last_name);
                // It may be a zip itself, and only our own headers can be told from those in it.
                if ours { continue } else { break }
            };
            records.push(Record {
                offset,
                sums,
                name_crc: crc32fast::hash(&last_name),
                mode: None,
            });
            check_count(records.len())?;
            expected = content + sums.packed + header.framing.descriptor_len() as u64;
            // A size that leads to no other record may be the damage.
            if !ours || self.window.get(expected, 2) == Some(b"PK") {
                from = expected;
            }
        }
        if self.window.get(expected, CENTRAL_SIGNATURE.len()) != Some(CENTRAL_SIGNATURE) {
            lost.push(format!("what came after {}", shown(&last_name)));
        }
        Ok((records, lost))
    }

    /// `None` if the entry has no end within the zip.
    fn sums(&mut self, header: &LocalHeader, content: u64) -> Option<Sums> {
        if header.framing == Framing::InHeader {
            return Some(header.sums).filter(|sums| sums.packed <= self.len - content);
        }
        let mut from = content;
        while self.failed_searches < MAX_FAILED_SEARCHES
            && let Some(found) = self.window.find(DESCRIPTOR_SIGNATURE, from)
        {
            // Content can hold the signature, but hardly with its own distance beside it.
            let descriptor = self.window.get(found, header.framing.descriptor_len());
            match descriptor.and_then(|bytes| header.framing.parse_descriptor(bytes)) {
                Some(sums) if sums.packed == found - content => return Some(sums),
                _ => from = found + 1,
            }
        }
        self.failed_searches += 1;
        None
    }
}

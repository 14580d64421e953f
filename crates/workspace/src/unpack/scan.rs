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
    format::{DESCRIPTOR_SIGNATURE, Framing, LOCAL_SIGNATURE, LocalHeader, Sums},
};

/// The search for a descriptor that is gone reads all the rest of the zip.
const MAX_FAILED_SEARCHES: u32 = 16;

pub(super) fn scan(zip: Zip, ours: bool, lost: &mut Vec<String>) -> Result<Listing> {
    let mut scanner = Scanner { window: Window::new(zip), len: zip.len, failed_searches: 0 };
    let (mut records, mut endless, mut gaps) = (Vec::new(), Vec::new(), Vec::new());
    let (mut from, mut expected, mut last_name) = (0, 0, Vec::new());

    while let Some(offset) = scanner.window.find(LOCAL_SIGNATURE, from) {
        from = offset + 1;
        let header = scanner.window.header(offset);
        let Some(header) = header.filter(|it| !ours || it.was_written_at(offset)) else { continue };
        if offset != expected {
            list(&mut gaps, format!("what came before {}", shown(&header.name)).as_bytes());
        }
        let content = offset + header.len;
        match scanner.sums(&header, content) {
            Some(sums) => {
                let name_crc = crc32fast::hash(&header.name);
                records.push(Record { offset, sums, name_crc, mode: None });
                check_count(records.len())?;
                expected = content + sums.packed + header.framing.descriptor_len() as u64;
                // A size that leads to no other record may be the damage.
                if !ours || scanner.window.get(expected, 2) == Some(b"PK") {
                    from = expected;
                }
            }
            None => {
                list(&mut endless, &header.name);
                // It may be a zip itself, and only our own headers can be told from those in it.
                if !ours {
                    last_name = header.name;
                    break;
                }
            }
        }
        last_name = header.name;
    }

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
        lost.append(&mut endless);
        lost.append(&mut gaps);
        if scanner.window.get(expected, 4) != Some(b"PK\x01\x02") {
            lost.push(format!("what came after {}", shown(&last_name)));
        }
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

//! Reads a service's log from its volume. Root in the sandbox can put anything in that folder.

use std::{collections::BTreeMap, fs::File, os::unix::fs::FileExt};

use anyhow::Result;
use rustix::fs::{Dir, Mode, OFlags, ResolveFlags, openat2};
use sablon_protocol::{
    Slug,
    logs::{SEGMENT_BYTES, locate, segment_index, segment_name},
    machine::LogRange,
};

use crate::volume::{LOGS, Volume};

const MAX_ENTRIES: usize = 256;

/// What one segment holds from `offset` on, or else from the next byte that is still kept.
pub(crate) fn read(volume: &Volume, service: &Slug, offset: u64) -> Result<(LogRange, Vec<u8>)> {
    let open = |name: &str| {
        // Without blocking, in case it is a FIFO.
        let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let confined = ResolveFlags::BENEATH | ResolveFlags::NO_SYMLINKS;
        let path = format!("{LOGS}/{service}/{name}");
        openat2(volume.root(), path, flags, Mode::empty(), confined).map(File::from).ok()
    };
    let names = open(".").and_then(|folder| Dir::new(folder).ok()).into_iter().flatten();
    let segments: BTreeMap<_, _> = names
        .take(MAX_ENTRIES)
        .filter_map(|entry| {
            let index = segment_index(entry.ok()?.file_name().to_str().ok()?)?;
            let file = open(&segment_name(index))?;
            Some((index, (file.metadata().ok().filter(|it| it.is_file())?.len(), file)))
        })
        .collect();

    let (range, index) =
        locate(segments.iter().map(|(index, (length, _))| (*index, *length)), offset);
    let mut text = vec![0; (range.end - range.start) as usize];
    if let Some(index) = index {
        let length = segments[&index].1.read_at(&mut text, range.start % SEGMENT_BYTES)?;
        text.truncate(length);
    }
    Ok((LogRange { end: range.start + text.len() as u64, ..range }, text))
}

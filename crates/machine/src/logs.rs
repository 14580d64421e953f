//! Reads a service's log from its volume. Root in the sandbox can put anything in that folder.

use std::{fs::File, os::unix::fs::FileExt};

use anyhow::Result;
use rustix::fs::{Dir, Mode, OFlags, ResolveFlags, openat2};
use sablon_protocol::{
    Slug,
    logs::{SEGMENT_BYTES, segment_index, segment_name},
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
    let mut segments: Vec<_> = names
        .take(MAX_ENTRIES)
        .filter_map(|entry| {
            let index = segment_index(entry.ok()?.file_name().to_str().ok()?)?;
            let file = open(&segment_name(index))?;
            let length = file.metadata().ok().filter(|it| it.is_file())?.len().min(SEGMENT_BYTES);
            Some((index * SEGMENT_BYTES..index * SEGMENT_BYTES + length, file))
        })
        .collect();
    segments.sort_by_key(|(span, _)| span.start);

    let log_end = segments.last().map_or(0, |(span, _)| span.end);
    let next = segments.iter().find(|(span, _)| span.end > offset && !span.is_empty());
    let Some((span, file)) = next else {
        return Ok((LogRange { start: log_end, end: log_end, log_end }, Vec::new()));
    };
    let start = offset.max(span.start);
    let mut text = vec![0; (span.end - start) as usize];
    let length = file.read_at(&mut text, start - span.start)?;
    text.truncate(length);
    Ok((LogRange { start, end: start + length as u64, log_end }, text))
}

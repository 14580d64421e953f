//! How a service's log lies on the volume. The guest writes it, and the machine reads it, so that
//! it can be read with no container running.
//!
//! A log is one endless stream of bytes, cut into files of [`SEGMENT_BYTES`]: `logs/NAME/N.log`
//! starts at offset `N * SEGMENT_BYTES`. Only the last [`SEGMENTS_KEPT`] exist.

use crate::machine::LogRange;

pub const SEGMENT_BYTES: u64 = 2 << 20;
pub const SEGMENTS_KEPT: u64 = 4;

pub fn segment_name(index: u64) -> String {
    format!("{index}.log")
}

pub fn segment_index(name: &str) -> Option<u64> {
    let index: u32 = name.strip_suffix(".log")?.parse().ok()?;
    Some(index.into())
}

/// Of these segments, each an index and a length: what one holds from `offset` on, or else from the
/// next byte that is still kept, and which one that is.
pub fn locate(segments: impl Iterator<Item = (u64, u64)>, offset: u64) -> (LogRange, Option<u64>) {
    let span = |(index, length): (u64, u64)| {
        index * SEGMENT_BYTES..index * SEGMENT_BYTES + length.min(SEGMENT_BYTES)
    };
    let spans: Vec<_> = segments.map(span).collect();
    let log_end = spans.iter().map(|span| span.end).max().unwrap_or(0);
    let unread = spans.iter().filter(|span| span.end > offset && !span.is_empty());
    match unread.min_by_key(|span| span.start) {
        Some(span) => (
            LogRange { start: offset.max(span.start), end: span.end, log_end },
            Some(span.start / SEGMENT_BYTES),
        ),
        None => (LogRange { start: log_end, end: log_end, log_end }, None),
    }
}

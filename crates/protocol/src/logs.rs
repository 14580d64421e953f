//! How a service's log lies on the volume. The guest writes it, and the machine reads it, so that
//! it can be read with no container running.
//!
//! A log is one endless stream of bytes, cut into files of [`SEGMENT_BYTES`]: `logs/NAME/N.log`
//! starts at offset `N * SEGMENT_BYTES`. Only the last [`SEGMENTS_KEPT`] exist.

pub const SEGMENT_BYTES: u64 = 2 << 20;
pub const SEGMENTS_KEPT: u64 = 4;

pub fn segment_name(index: u64) -> String {
    format!("{index}.log")
}

pub fn segment_index(name: &str) -> Option<u64> {
    let index: u32 = name.strip_suffix(".log")?.parse().ok()?;
    Some(index.into())
}

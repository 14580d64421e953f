//! The zip's comment, which holds a checksum of every byte before it. A zip's own checksums cover
//! contents only, and would let a changed name or mode through.

const LABEL: &str = "Sablon archive, CRC-32 ";

pub(crate) const LEN: usize = LABEL.len() + 8;

pub(crate) fn of(crc: u32) -> String {
    format!("{LABEL}{crc:08x}")
}

/// Whether the last [`LEN`] bytes of a file are meant as a seal.
pub(crate) fn is_one(tail: &[u8]) -> bool {
    tail.starts_with(LABEL.as_bytes())
}

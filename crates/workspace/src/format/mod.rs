//! The bytes of an archive: the records of PKWARE's APPNOTE, and what Sablon adds to them.
//!
//! The records are written here because zip libraries hold every entry in memory until the end,
//! and local headers are read here because they reach them only through the central directory.

mod attributes;
mod central;
pub(crate) mod cuts;
mod local;
pub(crate) mod manifest;
pub(crate) mod seal;
mod time;
pub(crate) mod zeros;

use bytes::BufMut;
use rustix::fs::FileType;

pub(crate) use attributes::{Attributes, is_kept_xattr};
pub(crate) use central::{CENTRAL_SIGNATURE, end_records};
use cuts::Cuts;
pub(crate) use local::{DESCRIPTOR_SIGNATURE, LOCAL_SIGNATURE, LocalHeader};

/// A zip gives a name 16 bits of length, and a folder's ends with a slash.
pub(crate) const MAX_PATH: usize = u16::MAX as usize - 1;

/// Bounds the memory that it takes to list an archive.
pub(crate) const MAX_ENTRIES: usize = 2_000_000;

pub(crate) const STORED: u16 = 0;
pub(crate) const DEFLATED: u16 = 8;

const FLAG_ENCRYPTED: u16 = 1;
const FLAG_STREAMED: u16 = 1 << 3;
const FLAG_UTF8: u16 = 1 << 11;

const ZIP64_FIELD: u16 = 0x0001;
/// In a field of 32 bits, this says that the value is in the Zip64 field.
const SEE_ZIP64: u64 = u32::MAX as u64;
const VERSION_PLAIN: u16 = 20;
const VERSION_ZIP64: u16 = 45;

/// What an entry's content adds up to.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Sums {
    pub crc: u32,
    pub packed: u64,
    pub size: u64,
}

/// Where a reader finds an entry's [`Sums`] without the central directory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Framing {
    InHeader,
    /// After the content, since they were not known before it.
    Streamed,
    /// The same, with sizes of 64 bits.
    StreamedWide,
}

/// An entry to be written.
pub(crate) struct Entry {
    name: Vec<u8>,
    pub attributes: Attributes,
    pub method: u16,
    framing: Framing,
    pub sums: Sums,
    pub cuts: Cuts,
}

impl Entry {
    pub(crate) fn empty(path: &[u8], attributes: Attributes) -> Self {
        let slash: &[u8] = if attributes.kind() == FileType::Directory { b"/" } else { b"" };
        let name = [path, slash].concat();
        let (sums, cuts) = Default::default();
        Self { name, attributes, method: STORED, framing: Framing::InHeader, sums, cuts }
    }

    /// Readies the entry for content of up to `size` bytes that comes in chunks.
    pub(crate) fn streamed(self, size: u64) -> Self {
        /// Leaves room under 4 GiB for content that grows a little when it is deflated.
        const WIDE_FROM: u64 = 0xf000_0000;
        let framing = if size < WIDE_FROM { Framing::Streamed } else { Framing::StreamedWide };
        Self { method: DEFLATED, framing, cuts: Cuts::for_size(size), ..self }
    }

    /// The part that the local header and the central record have in common.
    fn put_shared(&self, out: &mut Vec<u8>, zip64: bool, sums: Sums, extra: &[u8]) {
        let streamed = if self.framing == Framing::InHeader { 0 } else { FLAG_STREAMED };
        let utf8 = !self.name.is_ascii() && str::from_utf8(&self.name).is_ok();
        out.put_u16_le(if zip64 { VERSION_ZIP64 } else { VERSION_PLAIN });
        out.put_u16_le(streamed | if utf8 { FLAG_UTF8 } else { 0 });
        out.put_u16_le(self.method);
        out.put_u32_le(time::to_dos(self.attributes.modified.tv_sec));
        out.put_u32_le(sums.crc);
        out.put_u32_le(sums.packed as u32);
        out.put_u32_le(sums.size as u32);
        out.put_u16_le(self.name.len() as u16);
        out.put_u16_le(extra.len() as u16);
    }
}

fn put_field(extra: &mut Vec<u8>, id: u16, value: &[u8]) {
    extra.put_u16_le(id);
    extra.put_u16_le(value.len() as u16);
    extra.put_slice(value);
}

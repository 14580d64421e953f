//! What stands around an entry's content: its local header and, if it was streamed, its descriptor.

use bytes::{Buf, BufMut};
use rawzip::extra_fields::ExtraFields;

use super::{
    Attributes, DEFLATED, Entry, FLAG_ENCRYPTED, FLAG_STREAMED, Framing, SEE_ZIP64, STORED, Sums,
    ZIP64_FIELD, attributes, put_field, time,
};
use crate::errors::Fault;

pub(crate) const LOCAL_SIGNATURE: &[u8] = b"PK\x03\x04";
pub(crate) const DESCRIPTOR_SIGNATURE: &[u8] = b"PK\x07\x08";

impl Entry {
    pub(crate) fn put_local_header(&self, out: &mut Vec<u8>, offset: u64) {
        let mut extra = Vec::with_capacity(64);
        let sums = match self.framing {
            Framing::InHeader => self.sums,
            Framing::Streamed => Sums::default(),
            Framing::StreamedWide => {
                put_field(&mut extra, ZIP64_FIELD, &[0; 16]);
                Sums { crc: 0, packed: SEE_ZIP64, size: SEE_ZIP64 }
            }
        };
        let modified = time::to_unix_field(self.attributes.modified.tv_sec);
        put_field(&mut extra, time::UNIX_FIELD, &modified);
        put_field(&mut extra, attributes::FIELD, &self.attributes.encode(&self.name, offset));

        out.put_slice(LOCAL_SIGNATURE);
        self.put_shared(out, self.framing == Framing::StreamedWide, sums, &extra);
        out.put_slice(&self.name);
        out.put_slice(&extra);
    }

    pub(crate) fn put_descriptor(&self, out: &mut Vec<u8>) {
        if let Some(width) = self.framing.descriptor_width() {
            out.put_slice(DESCRIPTOR_SIGNATURE);
            out.put_u32_le(self.sums.crc);
            out.put_uint_le(self.sums.packed, width);
            out.put_uint_le(self.sums.size, width);
        }
    }
}

impl Framing {
    /// How many bytes each size takes in the descriptor, if there is one.
    fn descriptor_width(self) -> Option<usize> {
        match self {
            Self::InHeader => None,
            Self::Streamed => Some(4),
            Self::StreamedWide => Some(8),
        }
    }

    pub(crate) fn descriptor_len(self) -> usize {
        self.descriptor_width().map_or(0, |width| 8 + 2 * width)
    }

    pub(crate) fn parse_descriptor(self, bytes: &[u8]) -> Option<Sums> {
        let width = self.descriptor_width()?;
        let mut bytes = bytes.get(..self.descriptor_len())?.strip_prefix(DESCRIPTOR_SIGNATURE)?;
        let crc = bytes.get_u32_le();
        Some(Sums { crc, packed: bytes.get_uint_le(width), size: bytes.get_uint_le(width) })
    }
}

/// A local header as it was read, from any zip.
pub(crate) struct LocalHeader {
    pub len: u64,
    pub name: Vec<u8>,
    pub framing: Framing,
    pub sums: Sums,
    pub modified: i64,
    /// Only in entries that Sablon wrote.
    pub attributes: Option<Attributes>,
    written_at: Option<u32>,
    flags: u16,
    method: u16,
}

impl LocalHeader {
    pub(crate) const FIXED_LEN: usize = 30;

    /// The length of the whole header, from its fixed part.
    pub(crate) fn measure(bytes: &[u8]) -> Option<usize> {
        let mut lengths = bytes.strip_prefix(LOCAL_SIGNATURE)?.get(22..26)?;
        let (name, extra) = (lengths.get_u16_le(), lengths.get_u16_le());
        Some(Self::FIXED_LEN + usize::from(name) + usize::from(extra))
    }

    pub(crate) fn parse(bytes: &[u8]) -> Option<Self> {
        let len = Self::measure(bytes)?;
        let (fixed, variable) = bytes.get(..len)?.split_at(Self::FIXED_LEN);
        let mut fixed = &fixed[6..];
        let (flags, method) = (fixed.get_u16_le(), fixed.get_u16_le());
        let mut modified = time::from_dos(fixed.get_u32_le());
        let crc = fixed.get_u32_le();
        let mut sums = Sums { crc, packed: fixed.get_uint_le(4), size: fixed.get_uint_le(4) };
        let (name, extra) = variable.split_at(fixed.get_u16_le().into());

        let (mut wide, mut ours) = (false, None);
        for (id, mut field) in ExtraFields::new(extra) {
            match id.as_u16() {
                ZIP64_FIELD if field.len() >= 16 => {
                    (wide, sums.size, sums.packed) = (true, field.get_u64_le(), field.get_u64_le());
                }
                time::UNIX_FIELD => modified = time::from_unix_field(field).unwrap_or(modified),
                attributes::FIELD => ours = Some(Attributes::decode(name, field)?),
                _ => {}
            }
        }
        let framing = match (flags & FLAG_STREAMED != 0, wide) {
            (false, _) => Framing::InHeader,
            (true, false) => Framing::Streamed,
            (true, true) => Framing::StreamedWide,
        };
        let (attributes, written_at) = ours.unzip();
        let (len, name) = (len as u64, name.to_vec());
        Some(Self { len, name, framing, sums, modified, attributes, written_at, flags, method })
    }

    /// Tells an archive's own entries from those of another archive that it holds as a file.
    pub(crate) fn was_written_at(&self, offset: u64) -> bool {
        self.written_at == Some(offset as u32)
    }

    pub(crate) fn is_deflated(&self) -> Result<bool, Fault> {
        match self.method {
            _ if self.flags & FLAG_ENCRYPTED != 0 => Err(Fault::Entry("needs a password")),
            STORED => Ok(false),
            DEFLATED => Ok(true),
            _ => Err(Fault::Entry("is compressed by a method other than Deflate")),
        }
    }
}

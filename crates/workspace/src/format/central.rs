//! The central directory, which lists the entries again at the end of a zip.

use bytes::BufMut;

use super::{
    Entry, Framing, SEE_ZIP64, Sums, VERSION_ZIP64, ZIP64_FIELD, cuts, put_field, seal, time,
};

pub(crate) const CENTRAL_SIGNATURE: &[u8] = b"PK\x01\x02";

const MADE_ON_UNIX: u16 = 3 << 8 | VERSION_ZIP64;
const DOS_FOLDER: u32 = 0x10;

impl Entry {
    pub(crate) fn put_central_record(&self, out: &mut Vec<u8>, offset: u64) {
        let mut extra = Vec::new();
        let values = [self.sums.size, self.sums.packed, offset];
        // All three or none: Info-ZIP can misread a field that holds only some.
        let large = values.iter().any(|&value| value >= SEE_ZIP64);
        if large {
            put_field(&mut extra, ZIP64_FIELD, values.map(u64::to_le_bytes).as_flattened());
        }
        let [size, packed, offset] = if large { [SEE_ZIP64; 3] } else { values };
        let modified = time::to_unix_field(self.attributes.modified.tv_sec);
        put_field(&mut extra, time::UNIX_FIELD, &modified);
        if let Some(cuts) = self.cuts.encode() {
            put_field(&mut extra, cuts::FIELD, &cuts);
        }
        let zip64 = large || self.framing == Framing::StreamedWide;
        let dos_attributes = if self.attributes.kind().is_dir() { DOS_FOLDER } else { 0 };

        out.put_slice(CENTRAL_SIGNATURE);
        out.put_u16_le(MADE_ON_UNIX);
        self.put_shared(out, zip64, Sums { size, packed, ..self.sums }, &extra);
        out.put_bytes(0, 6); // No comment, the first disk, not known to be text.
        out.put_u32_le(self.attributes.mode << 16 | dos_attributes);
        out.put_u32_le(offset as u32);
        out.put_slice(&self.name);
        out.put_slice(&extra);
    }
}

/// What follows a directory that lies from `start` to `end`, up to the seal.
pub(crate) fn end_records(entries: u64, start: u64, end: u64) -> Vec<u8> {
    let mut out = Vec::new();
    let max_entries = u16::MAX.into();
    if entries >= max_entries || end >= SEE_ZIP64 {
        out.put_slice(b"PK\x06\x06");
        out.put_u64_le(44); // The length of the rest of this record.
        out.put_u16_le(MADE_ON_UNIX);
        out.put_u16_le(VERSION_ZIP64);
        out.put_bytes(0, 8); // This disk and the directory's are the first.
        for value in [entries, entries, end - start, start] {
            out.put_u64_le(value);
        }

        out.put_slice(b"PK\x06\x07");
        out.put_u32_le(0); // The record above is on the first disk,
        out.put_u64_le(end);
        out.put_u32_le(1); // of one.
    }
    out.put_slice(b"PK\x05\x06");
    out.put_bytes(0, 4); // This disk and the directory's are the first.
    out.put_u16_le(entries.min(max_entries) as u16);
    out.put_u16_le(entries.min(max_entries) as u16);
    out.put_u32_le((end - start).min(SEE_ZIP64) as u32);
    out.put_u32_le(start.min(SEE_ZIP64) as u32);
    out.put_u16_le(seal::LEN as u16);
    out
}

//! One thread's view of a zip. It reads by offset, so that threads share the file.

use std::{fs::File, io, os::unix::fs::FileExt};

use memchr::memmem;
use rawzip::ReaderAt;

use crate::format::LocalHeader;

/// Holds many small entries, or the longest header.
pub(super) const WINDOW: usize = 256 << 10;

#[derive(Clone, Copy)]
pub(super) struct Zip<'a> {
    pub file: &'a File,
    pub len: u64,
}

impl ReaderAt for Zip<'_> {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        self.file.read_at(buffer, offset)
    }
}

pub(super) struct Window<'a> {
    zip: Zip<'a>,
    start: u64,
    bytes: Vec<u8>,
}

impl<'a> Window<'a> {
    pub(super) fn new(zip: Zip<'a>) -> Self {
        Self { zip, start: 0, bytes: Vec::new() }
    }

    /// `None` if the zip ends first, or the disk cannot give these bytes.
    pub(super) fn get(&mut self, offset: u64, len: usize) -> Option<&[u8]> {
        let left = self.zip.len.checked_sub(offset).filter(|&left| left >= len as u64)?;
        if offset < self.start || offset + len as u64 > self.start + self.bytes.len() as u64 {
            self.start = offset;
            // A bad sector further on must not cost the bytes before it.
            let ahead = left.min(len.max(WINDOW) as u64) as usize;
            self.fill(ahead).or_else(|| self.fill(len))?;
        }
        self.bytes.get((offset - self.start) as usize..)?.get(..len)
    }

    fn fill(&mut self, len: usize) -> Option<()> {
        self.bytes.resize(len, 0);
        let read = self.zip.file.read_exact_at(&mut self.bytes, self.start);
        read.inspect_err(|_| self.bytes.clear()).ok()
    }

    pub(super) fn header(&mut self, offset: u64) -> Option<LocalHeader> {
        let len = LocalHeader::measure(self.get(offset, LocalHeader::FIXED_LEN)?)?;
        LocalHeader::parse(self.get(offset, len)?)
    }

    /// Where a signature next stands.
    pub(super) fn find(&mut self, signature: &[u8], mut from: u64) -> Option<u64> {
        const STEP: u64 = 4096;
        let finder = memmem::Finder::new(signature);
        while from < self.zip.len {
            let len = (STEP + signature.len() as u64).min(self.zip.len - from);
            if let Some(found) = self.get(from, len as usize).and_then(|it| finder.find(it)) {
                return Some(from + found as u64);
            }
            from += STEP;
        }
        None
    }
}

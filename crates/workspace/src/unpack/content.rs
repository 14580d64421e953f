//! Inflates an entry's content and checks it against its sums.

use std::{io, ops::Range};

use crc32fast::Hasher;
use flate2::{Decompress, FlushDecompress, Status};
use memchr::memmem;
use rayon::prelude::*;

use super::{
    item::Item,
    window::{WINDOW, Window, Zip},
};
use crate::{
    errors::Fault,
    format::{
        cuts::{Cuts, Part},
        zeros,
    },
    work::{Meter, end_to_end},
};

/// Takes content with its offset. What it is not given is zeros, and only in a sparse file.
pub(super) type Sink<'a> = &'a (dyn Fn(u64, &[u8]) -> io::Result<()> + Sync);

const SMALL: u64 = 1 << 20;

/// Such an entry is read at one go, and its progress is left for the caller to count.
pub(super) fn is_small(item: &Item) -> bool {
    item.sums.size.max(item.sums.packed) <= SMALL
}

/// What a thread keeps from one small entry to the next.
pub(super) struct Reader<'a> {
    pub window: Window<'a>,
    inflater: Decompress,
    buffer: Vec<u8>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(zip: Zip<'a>) -> Self {
        Self { window: Window::new(zip), inflater: Decompress::new(false), buffer: Vec::new() }
    }

    pub(super) fn small(&mut self, item: &Item) -> Result<&[u8], Fault> {
        /// The inflater slows down when it has little room left.
        const SLACK: usize = 512;
        if !is_small(item) {
            return Err(Fault::Entry("is too large"));
        }
        let (packed, size) = (item.sums.packed as usize, item.sums.size as usize);
        let mut content = self.window.get(item.content_offset, packed).ok_or(Fault::DAMAGED)?;
        if item.deflated {
            self.buffer.resize(self.buffer.len().max(size + SLACK), 0);
            self.inflater.reset(false);
            let status =
                self.inflater.decompress(content, &mut self.buffer, FlushDecompress::Finish);
            require(status.is_ok_and(|status| status == Status::StreamEnd))?;
            content = &self.buffer[..self.inflater.total_out() as usize];
        }
        require(content.len() == size && crc32fast::hash(content) == item.sums.crc)?;
        Ok(content)
    }
}

/// What `sink` was given is known to be right only once this has returned.
pub(super) fn large(
    zip: Zip,
    item: &Item,
    cuts: &Cuts,
    meter: &Meter,
    sink: Sink,
) -> Result<(), Fault> {
    let read = |Part { packed, content }| {
        let is_last = packed.end == item.sums.packed;
        let (mut window, mut stream) = (Window::new(zip), Stream::new(content, sink));
        for offset in packed.clone().step_by(WINDOW) {
            let len = (packed.end - offset).min(WINDOW as u64);
            let bytes = window.get(item.content_offset.saturating_add(offset), len as usize);
            match bytes.ok_or(Fault::DAMAGED)? {
                stored if !item.deflated => stream.output.push(stored)?,
                packed if item.attributes.sparse => stream.inflate_around_holes(packed)?,
                packed => stream.inflate(packed)?,
            }
            meter.advance(len);
        }
        let Output { crc, left, .. } = stream.output;
        require(left.start == left.end && stream.ended == (item.deflated && is_last))?;
        Ok::<_, Fault>(crc)
    };
    let parts = cuts.parts(item.sums).into_par_iter().map(read);
    require(end_to_end(parts.collect::<Result<_, _>>()?) == item.sums.crc)
}

fn require(is_whole: bool) -> Result<(), Fault> {
    if is_whole { Ok(()) } else { Err(Fault::DAMAGED) }
}

struct Output<'a> {
    crc: Hasher,
    /// The offsets that are still to be filled.
    left: Range<u64>,
    sink: Sink<'a>,
}

impl Output<'_> {
    fn push(&mut self, bytes: &[u8]) -> Result<(), Fault> {
        let offset = self.take(bytes.len() as u64)?;
        self.crc.update(bytes);
        Ok((self.sink)(offset, bytes)?)
    }

    fn take(&mut self, len: u64) -> Result<u64, Fault> {
        require(len <= self.left.end - self.left.start)?;
        self.left.start += len;
        Ok(self.left.start - len)
    }
}

struct Stream<'a> {
    inflater: Decompress,
    buffer: Vec<u8>,
    ended: bool,
    output: Output<'a>,
}

impl<'a> Stream<'a> {
    fn new(left: Range<u64>, sink: Sink<'a>) -> Self {
        let output = Output { crc: Hasher::new(), left, sink };
        Self { inflater: Decompress::new(false), buffer: vec![0; WINDOW], ended: false, output }
    }

    fn inflate(&mut self, mut packed: &[u8]) -> Result<(), Fault> {
        while !self.ended {
            let before = (self.inflater.total_in(), self.inflater.total_out());
            let status = self.inflater.decompress(packed, &mut self.buffer, FlushDecompress::None);
            self.ended = status.map_err(|_| Fault::DAMAGED)? == Status::StreamEnd;
            let taken = (self.inflater.total_in() - before.0) as usize;
            let given = (self.inflater.total_out() - before.1) as usize;
            if taken == 0 && given == 0 {
                break;
            }
            self.output.push(&self.buffer[..given])?;
            packed = &packed[taken..];
        }
        Ok(())
    }

    /// Inflates the first run of a hole and steps over the others, each of which would leave the
    /// inflater as it found it.
    fn inflate_around_holes(&mut self, mut packed: &[u8]) -> Result<(), Fault> {
        while let Some(found) = memmem::find(packed, &zeros::RUN) {
            self.inflate(&packed[..found])?;
            let before = self.output.left.start;
            self.inflate(&zeros::RUN)?;
            packed = &packed[found + zeros::RUN.len()..];
            // The same bytes in a stored block are content, and give no more than themselves.
            let is_hole = self.output.left.start - before == zeros::RUN_SIZE;
            while is_hole && let Some(rest) = packed.strip_prefix(&zeros::RUN) {
                self.output.take(zeros::RUN_SIZE)?;
                zeros::add_run(&mut self.output.crc);
                packed = rest;
            }
        }
        self.inflate(packed)
    }
}

//! The recent output of a process: bytes from two streams, under one offset.

use std::collections::VecDeque;

/// The most that one read returns.
const PIECE: usize = 64 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    Stdout,
    Stderr,
}

#[derive(Default)]
pub(super) struct Buffer {
    bytes: VecDeque<u8>,
    /// The offset of the first of `bytes`.
    start: u64,
    /// The offset at which each stretch from one source ends.
    stretches: VecDeque<(u64, Source)>,
}

impl Buffer {
    pub(super) fn start(&self) -> u64 {
        self.start
    }

    pub(super) fn end(&self) -> u64 {
        self.start + self.bytes.len() as u64
    }

    pub(super) fn push(&mut self, source: Source, bytes: &[u8]) {
        if bytes.is_empty() {
            return;
        }
        self.bytes.extend(bytes);
        self.stretches.pop_back_if(|(_, last)| *last == source);
        self.stretches.push_back((self.end(), source));
    }

    pub(super) fn forget_before(&mut self, offset: u64) {
        let offset = offset.clamp(self.start, self.end());
        self.bytes.drain(..(offset - self.start) as usize);
        self.start = offset;
        self.stretches.drain(..self.stretch_at(offset));
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.bytes.shrink_to_fit();
        self.stretches.shrink_to_fit();
    }

    /// Some bytes from one source, or `None` if the one at `offset` is not held.
    pub(super) fn read(&self, offset: u64) -> Option<(Source, Vec<u8>)> {
        let from = offset.checked_sub(self.start)? as usize;
        let (end, source) = *self.stretches.get(self.stretch_at(offset))?;
        let (front, back) = self.bytes.as_slices();
        let rest = if from < front.len() { &front[from..] } else { &back[from - front.len()..] };
        let length = rest.len().min((end - offset) as usize).min(PIECE);
        Some((source, rest[..length].to_vec()))
    }

    fn stretch_at(&self, offset: u64) -> usize {
        self.stretches.partition_point(|(end, _)| *end <= offset)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_held_reads_back_with_its_source_as_the_ring_wraps() {
        let (mut buffer, mut written) = (Buffer::default(), Vec::new());
        for round in 0..200_usize {
            let source = if round % 5 < 2 { Source::Stderr } else { Source::Stdout };
            let bytes = vec![round as u8; round % 7];
            buffer.push(source, &bytes);
            written.extend(bytes.into_iter().map(|byte| (source, byte)));
            buffer.forget_before(buffer.end().saturating_sub(13));

            let mut held = Vec::new();
            while let Some((source, bytes)) = buffer.read(buffer.start() + held.len() as u64) {
                held.extend(bytes.into_iter().map(|byte| (source, byte)));
            }
            assert_eq!(held, written[written.len().saturating_sub(13)..]);
            assert!(buffer.stretches.len() <= 13);
        }
        assert_eq!(buffer.read(buffer.start() - 1), None);
    }
}

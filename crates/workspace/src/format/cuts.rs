//! The places in a large entry from which it can be inflated afresh, so that threads share it. They
//! are known only after its content, and so are in its central record.

use std::{iter, ops::Range};

use bytes::{Buf, BufMut};

use super::{Sums, zeros::RUN_SIZE};

pub(crate) const FIELD: u16 = u16::from_le_bytes(*b"Sc");

const MIN_STEP: u64 = 2 << 20;
const MAX_PARTS: u64 = 256;

#[derive(Default)]
pub(crate) struct Cuts {
    /// How much content lies between two cuts.
    step: u64,
    /// Into the compressed content.
    offsets: Vec<u64>,
}

pub(crate) struct Part {
    pub packed: Range<u64>,
    pub content: Range<u64>,
}

impl Cuts {
    pub(crate) fn for_size(size: u64) -> Self {
        let step = size.div_ceil(MAX_PARTS).next_multiple_of(RUN_SIZE).max(MIN_STEP);
        Self { step, offsets: Vec::new() }
    }

    /// Says that what comes after `so_far` depends on nothing before it.
    pub(crate) fn offer(&mut self, so_far: Sums) {
        if so_far.size == self.step * (self.offsets.len() as u64 + 1) {
            self.offsets.push(so_far.packed);
        }
    }

    pub(super) fn encode(&self) -> Option<Vec<u8>> {
        self.offsets.first()?;
        let mut field = Vec::new();
        iter::once(&self.step).chain(&self.offsets).for_each(|&value| field.put_u64_le(value));
        Some(field)
    }

    /// `None` unless the cuts fall in order within an entry with these sums.
    pub(crate) fn decode(mut field: &[u8], sums: Sums) -> Option<Self> {
        let step = field.try_get_u64_le().ok().filter(|&step| step >= MIN_STEP)?;
        let offsets: Vec<_> = iter::from_fn(|| field.try_get_u64_le().ok()).collect();
        let fits = (offsets.len() as u64) < MAX_PARTS
            && step.checked_mul(offsets.len() as u64)? < sums.size
            && offsets.iter().chain([&sums.packed]).is_sorted();
        fits.then_some(Self { step, offsets })
    }

    pub(crate) fn parts(&self, sums: Sums) -> Vec<Part> {
        let cuts = self.offsets.iter().zip(1..).map(|(&packed, nth)| (packed, nth * self.step));
        let edges: Vec<_> =
            iter::once((0, 0)).chain(cuts).chain([(sums.packed, sums.size)]).collect();
        let part =
            |[from, to]: &[(u64, u64); 2]| Part { packed: from.0..to.0, content: from.1..to.1 };
        edges.array_windows().map(part).collect()
    }
}

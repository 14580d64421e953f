//! The threads that share a long job, and the count of how far they have come.

use std::{num::NonZero, thread};

use crc32fast::Hasher;
use parking_lot::Mutex;
use rayon::{ThreadPool, ThreadPoolBuilder};
use sablon_protocol::{OrInternal, Result, archive::Progress};

/// Each thread holds a few megabytes, and this many already outrun a disk.
const MAX_THREADS: usize = 16;

pub(crate) fn pool() -> Result<ThreadPool> {
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let builder = ThreadPoolBuilder::new().num_threads(cores.min(MAX_THREADS));
    builder.build().or_internal("starting the archive's threads")
}

/// The checksum of parts that were read apart.
pub(crate) fn end_to_end(parts: Vec<Hasher>) -> u32 {
    let mut whole = Hasher::new();
    parts.iter().for_each(|part| whole.combine(part));
    whole.finalize()
}

pub(crate) type Report<'a> = &'a (dyn Fn(Progress) + Sync);

/// Reports progress that never goes back, nor past its total.
pub(crate) struct Meter<'a> {
    progress: Mutex<Progress>,
    report: Report<'a>,
}

impl<'a> Meter<'a> {
    pub(crate) fn start(total: u64, report: Report<'a>) -> Self {
        let meter = Self { progress: Mutex::new(Progress { done: 0, total }), report };
        meter.advance(0);
        meter
    }

    pub(crate) fn advance(&self, bytes: u64) {
        let mut progress = self.progress.lock();
        progress.done = progress.done.saturating_add(bytes).min(progress.total);
        (self.report)(*progress);
    }

    pub(crate) fn finish(&self) {
        self.advance(u64::MAX);
    }
}

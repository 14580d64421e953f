//! The machine's capacity. Only a sandbox that runs takes a place.

use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
};

use sablon_lifecycle::Quota;
use sablon_protocol::{Code, Error, Result};

pub(crate) struct Places {
    /// For each [`Quota`], which has `total` of its own.
    taken: [Arc<AtomicUsize>; 3],
    total: usize,
    is_disk_full: AtomicBool,
}

/// Given back when dropped.
pub(crate) struct Place(Arc<AtomicUsize>);

impl Places {
    pub(crate) fn new(total: usize) -> Self {
        Self { taken: Default::default(), total, is_disk_full: false.into() }
    }

    pub(crate) fn set_disk_full(&self, is_full: bool) {
        self.is_disk_full.store(is_full, SeqCst);
    }

    pub(crate) fn require_disk(&self) -> Result<()> {
        if self.is_disk_full.load(SeqCst) { Err(machine_disk_full()) } else { Ok(()) }
    }

    pub(crate) fn take(&self, quota: Quota) -> Result<Place> {
        self.require_disk()?;
        let taken = &self.taken[quota as usize];
        let one_more = |taken| (taken < self.total).then_some(taken + 1);
        match taken.fetch_update(SeqCst, SeqCst, one_more) {
            Ok(_) => Ok(Place(taken.clone())),
            Err(_) if quota != Quota::Projects => Err(Code::RegionFull.because(
                "The region is at full capacity: every place for published apps or for jobs is \
                 taken. Try again a little later.",
            )),
            Err(_) => Err(Code::RegionFull.because(
                "The region is at full capacity: every place is taken by a running sandbox. \
                 Try again a little later, or pause another project.",
            )),
        }
    }

    /// For a sandbox that is found running, even if the limit has been lowered since.
    pub(crate) fn take_regardless(&self, quota: Quota) -> Place {
        let taken = &self.taken[quota as usize];
        taken.fetch_add(1, SeqCst);
        Place(taken.clone())
    }
}

pub(crate) fn machine_disk_full() -> Error {
    Error::machine_disk_full(Code::DiskFull)
}

impl Drop for Place {
    fn drop(&mut self) {
        self.0.fetch_sub(1, SeqCst);
    }
}

//! The machine's capacity. Only a sandbox that runs takes a place.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::SeqCst},
};

use sablon_protocol::{Code, Result};

pub(crate) struct Places {
    taken: Arc<AtomicUsize>,
    total: usize,
}

/// Given back when dropped.
pub(crate) struct Place(Arc<AtomicUsize>);

impl Places {
    pub(crate) fn new(total: usize) -> Self {
        Self { taken: Arc::default(), total }
    }

    pub(crate) fn take(&self) -> Result<Place> {
        let one_more = |taken| (taken < self.total).then_some(taken + 1);
        match self.taken.fetch_update(SeqCst, SeqCst, one_more) {
            Ok(_) => Ok(Place(self.taken.clone())),
            Err(_) => Err(Code::RegionFull.because(
                "The region is at full capacity: every place is taken by a running sandbox. \
                 Try again a little later, or pause another project.",
            )),
        }
    }

    /// For a sandbox that is found running, even if the limit has been lowered since.
    pub(crate) fn take_regardless(&self) -> Place {
        self.taken.fetch_add(1, SeqCst);
        Place(self.taken.clone())
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.0.fetch_sub(1, SeqCst);
    }
}

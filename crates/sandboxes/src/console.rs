//! The errors that the app's pages have met in their owner's browser.

use std::{collections::BTreeMap, time::Duration};

use parking_lot::Mutex;
use tokio::time::Instant;

const MOST_ERRORS: usize = 20;
/// Open pages report every few seconds, but browsers slow a hidden tab to once a minute.
const SILENCE: Duration = Duration::from_secs(75);

/// By port.
#[derive(Default)]
pub struct Console(Mutex<BTreeMap<u16, Page>>);

struct Page {
    heard_at: Instant,
    errors: Vec<String>,
}

impl Console {
    /// A page that has just been loaded leaves the errors of the one before behind.
    pub fn hear(&self, port: u16, is_loaded: bool, news: Vec<String>) {
        let mut pages = self.0.lock();
        pages.retain(|_, page| page.heard_at.elapsed() < SILENCE);
        let earlier = pages.remove(&port).filter(|_| !is_loaded);
        let mut errors = earlier.map(|page| page.errors).unwrap_or_default();
        for error in news {
            if errors.len() < MOST_ERRORS && !errors.contains(&error) {
                errors.push(error);
            }
        }
        pages.insert(port, Page { heard_at: Instant::now(), errors });
    }

    /// The code has changed. Whatever is still wrong will be reported again.
    pub fn forget(&self) {
        self.0.lock().values_mut().for_each(|page| page.errors.clear());
    }

    /// Nothing, if no page is open.
    pub fn errors(&self, port: u16) -> Option<Vec<String>> {
        let pages = self.0.lock();
        let open = pages.get(&port).filter(|page| page.heard_at.elapsed() < SILENCE);
        open.map(|page| page.errors.clone())
    }
}

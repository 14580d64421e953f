//! The errors that the app's pages have met in their owner's browser.

use std::{collections::BTreeMap, time::Duration};

use parking_lot::Mutex;
use tokio::time::Instant;

const MOST_ERRORS: usize = 20;
/// Open pages report every few seconds, but browsers slow a hidden tab to once a minute.
const SILENCE: Duration = Duration::from_secs(75);

/// By port.
#[derive(Default)]
pub struct Console(Mutex<BTreeMap<u16, (Instant, PageErrors)>>);

#[derive(Clone, Default)]
pub struct PageErrors {
    pub errors: Vec<String>,
    /// The code has changed, and the page has neither been loaded nor failed since.
    pub is_stale: bool,
}

impl Console {
    pub fn hear(&self, port: u16, is_loaded: bool, news: Vec<String>) {
        let mut pages = self.0.lock();
        pages.retain(|_, (heard_at, _)| heard_at.elapsed() < SILENCE);
        let still_holds = |page: &PageErrors| !is_loaded && (news.is_empty() || !page.is_stale);
        let mut page =
            pages.remove(&port).map(|(_, page)| page).filter(still_holds).unwrap_or_default();
        for error in news {
            if page.errors.len() < MOST_ERRORS && !page.errors.contains(&error) {
                page.errors.push(error);
            }
        }
        pages.insert(port, (Instant::now(), page));
    }

    /// The code has changed.
    pub fn outdate(&self) {
        self.0.lock().values_mut().for_each(|(_, page)| page.is_stale = true);
    }

    /// Nothing, if no page is open.
    pub fn errors(&self, port: u16) -> Option<PageErrors> {
        let pages = self.0.lock();
        let open = pages.get(&port).filter(|(heard_at, _)| heard_at.elapsed() < SILENCE);
        open.map(|(_, page)| page.clone())
    }
}

//! Runs blocking work off the main thread.
//!
//! Tokio's own pool panics when the sandbox has no room for a thread, which would end the sandbox.

use sablon_protocol::{Code, Result};
use tokio::sync::{Semaphore, oneshot};

use crate::errors::Explain;

static PLACES: Semaphore = Semaphore::const_new(16);

pub(crate) async fn on_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let place = PLACES.acquire().await;
    let (done, outcome) = oneshot::channel();
    let thread = move || {
        let _place = place;
        let _ = done.send(work());
    };
    std::thread::Builder::new().spawn(thread).cannot("start the work")?;
    outcome.await.map_err(|_| Code::Internal.because("The work ended without an outcome."))?
}

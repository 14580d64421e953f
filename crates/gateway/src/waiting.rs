//! What happens while a sandbox starts or nothing listens yet: a program is held, and a browser
//! gets a page that turns into the app.

use std::time::Duration;

use axum::{extract::Request, response::Response};
use http::{Method, StatusCode};
use sablon_protocol::{Code, Error, Result, api::State};
use sablon_sandboxes::{Guest, Sandbox};
use tokio::{
    net::UnixStream,
    time::{Instant, sleep, timeout},
};

use crate::{page::Language, replies::uncached, site::is_navigation, waiting_page::waiting_page};

/// Under [`OUR_PATHS`].
pub(crate) const PROGRESS_PATH: &str = "progress";
/// Most starts are over by then, and so show no waiting page at all.
const PAGE_HOLD: Duration = Duration::from_secs(1);
const PROGRAM_HOLD: Duration = Duration::from_secs(15);
const SHORTEST_RETRY: Duration = Duration::from_millis(5);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Patience {
    /// Somebody is looking at a blank tab, which can safely be loaded again.
    Page(Language),
    Program,
}

impl Patience {
    pub(crate) fn of(request: &Request) -> Self {
        let is_page = request.method() == Method::GET && is_navigation(request.headers());
        if is_page { Self::Page(Language::of(request.headers())) } else { Self::Program }
    }

    /// A step that has a deadline of its own, which is too far off for a blank tab.
    pub(crate) async fn wait_for<T>(self, step: impl Future<Output = Result<T>>) -> Result<T> {
        match self {
            Self::Page(_) => (timeout(PAGE_HOLD, step).await)
                .map_err(|_| Code::Unresponsive.because("The sandbox has not answered yet."))?,
            Self::Program => step.await,
        }
    }

    pub(crate) async fn wait_for_app(self, guest: &Guest, port: u16) -> Result<UnixStream> {
        let hold = match self {
            Self::Page(_) => PAGE_HOLD,
            Self::Program => PROGRAM_HOLD,
        };
        let began = Instant::now();
        loop {
            match self.wait_for(guest.tunnel(port)).await {
                Err(error) if error.code == Code::NothingListening && began.elapsed() < hold => {
                    // Never adds more than a small share to the wait, however long that is.
                    sleep(SHORTEST_RETRY.max(began.elapsed() / 32)).await;
                }
                outcome => return outcome,
            }
        }
    }

    pub(crate) fn give_up(self, sandbox: &Sandbox, port: u16, obstacle: Error) -> Result<Response> {
        match self {
            Self::Page(language) => {
                Ok(waiting_page(language, &sandbox.view(), port, Some(obstacle)))
            }
            Self::Program => Err(obstacle),
        }
    }
}

/// What the waiting page polls: no content once the app listens, and until then the page as it
/// should now read. It wakes nothing.
pub(crate) async fn progress(sandbox: &Sandbox, port: u16, language: Language) -> Response {
    let knock = async {
        let guest = sandbox.guest_if_awake(Duration::ZERO).await;
        guest.ok_or(Code::Asleep.because(""))?.tunnel(port).await
    };
    let view = sandbox.view();
    if view.state != State::Running {
        return waiting_page(language, &view, port, None);
    }
    match Patience::Page(language).wait_for(knock).await {
        Ok(_) => uncached(StatusCode::NO_CONTENT),
        Err(obstacle) => waiting_page(language, &view, port, Some(obstacle)),
    }
}

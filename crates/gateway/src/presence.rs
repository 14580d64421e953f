//! Whether somebody is behind a request. Only then is it activity, and only then does it wake.

use std::time::Duration;

use axum::response::Response;
use http::{HeaderMap, StatusCode};
use sablon_protocol::{Code, Result, api::Cause};
use sablon_sandboxes::{Guest, Request, Sandbox};

use crate::{
    headers::text,
    replies::uncached,
    site::{cookie_pairs, is_navigation, is_referred_by},
};

/// Under `OUR_PATHS`.
pub(crate) const INPUT_PATH: &str = "input";
/// How long the report of a click may trail a request that the click caused.
const REPORT_DELAY: Duration = Duration::from_secs(3);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Presence {
    /// A program, or a person loading a page.
    Present,
    /// A page asks just after somebody used it. Its script's report does the waking.
    AfterInput,
    /// A page asks by itself.
    Absent,
}

impl Presence {
    pub(crate) fn of(origin: &str, headers: &HeaderMap) -> Self {
        let has = |name| headers.contains_key(name);
        // Sockets, and plain HTTP outside localhost, have no `Sec-Fetch-*`. Robots say Mozilla too.
        let is_browser = has("sec-fetch-site")
            || has("sec-fetch-dest")
            || (text(headers, "user-agent").is_some_and(|agent| agent.starts_with("Mozilla/"))
                && (has("origin") || has("referer") || is_navigation(headers)));
        let is_from_itself = match text(headers, "sec-fetch-site") {
            Some(site) => site == "same-origin",
            None => is_referred_by(origin, headers),
        };
        if !is_browser || has("sec-fetch-user") || (is_navigation(headers) && !is_from_itself) {
            Self::Present
        } else if cookie_pairs(headers).any(|pair| pair == b"sablon-input=1") {
            Self::AfterInput
        } else {
            Self::Absent
        }
    }

    /// Nobody's request is refused at once, so that polling leaves the browser a connection on
    /// which to report a click.
    pub(crate) async fn reach(self, sandbox: &Sandbox) -> Result<Guest> {
        let patience = match self {
            Self::Present => return sandbox.look().await,
            Self::AfterInput => REPORT_DELAY,
            Self::Absent => Duration::ZERO,
        };
        sandbox.guest_if_awake(patience).await.ok_or_else(|| match sandbox.view().failure {
            Some(failure) => failure.reason.because(failure.message),
            None => Code::Asleep.because("The sandbox is not running. Using the page resumes it."),
        })
    }
}

pub(crate) async fn take_input(sandbox: &Sandbox) -> Result<Response> {
    sandbox.request_without_waiting(Request::Look, Cause::Preview).await?;
    Ok(uncached(StatusCode::NO_CONTENT))
}

#[cfg(test)]
mod tests {
    use super::{Presence::*, *};
    use crate::headers::parse;

    #[test]
    fn only_programs_and_people_are_present() {
        let (page, plain) =
            ("sec-fetch-mode: navigate", "user-agent: Mozilla/5.0|upgrade-insecure-requests: 1");
        for (headers, presence) in [
            ("user-agent: curl/8", Present),
            ("user-agent: node|sec-fetch-mode: cors", Present),
            ("user-agent: Mozilla/5.0 (compatible; a robot)", Present),
            (&format!("{page}|sec-fetch-site: none"), Present),
            (&format!("{page}|sec-fetch-site: same-site"), Present),
            (&format!("{page}|sec-fetch-site: same-origin|sec-fetch-user: ?1"), Present),
            (&format!("{page}|sec-fetch-site: same-origin"), Absent),
            (plain, Present),
            (&format!("{plain}|referer: http://a.test/"), Absent),
            ("sec-fetch-site: same-origin", Absent),
            ("user-agent: Mozilla/5.0|origin: http://a.test|upgrade: websocket", Absent),
            ("sec-fetch-site: same-origin|cookie: a=b; sablon-input=1", AfterInput),
        ] {
            assert_eq!(Presence::of("http://a.test", &parse(headers)), presence, "{headers}");
        }
    }
}

//! Whether somebody is behind a request. Only then is it activity, and only then does it wake.

use std::time::Duration;

use axum::{
    body::Body,
    response::{IntoResponse, Response},
};
use futures::{StreamExt, stream};
use http::{HeaderMap, HeaderValue, StatusCode, header};
use sablon_protocol::{Code, Result, api::Cause};
use sablon_sandboxes::{Guest, Request, Sandbox};

use crate::{
    address::OUR_PATHS,
    headers::text,
    replies::uncached,
    site::{cookie_pairs, is_navigation, is_referred_by},
};

/// Both are under [`OUR_PATHS`].
pub(crate) const SCRIPT_PATH: &str = "input.js";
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

pub(crate) fn script() -> Response {
    let headers =
        [(header::CONTENT_TYPE, "text/javascript"), (header::CACHE_CONTROL, "max-age=3600")];
    (headers, include_str!("input.js")).into_response()
}

/// Adds the script after the end of a page, where browsers still run it. So nothing is parsed or
/// held back, and the app's own markup is exactly as it was sent.
pub(crate) fn with_script(mut page: Response) -> Response {
    let headers = page.headers();
    let kind = text(headers, "content-type").unwrap_or_default().to_ascii_lowercase();
    let is_whole_page = kind.starts_with("text/html")
        && !kind.contains("utf-16")
        && !matches!(page.status().as_u16(), 204..=399)
        && text(headers, "content-encoding").is_none_or(|coding| coding == "identity")
        && text(headers, "content-disposition").is_none_or(|it| it.starts_with("inline"));
    if !is_whole_page {
        return page;
    }
    let nonce = nonce(headers).map(|nonce| format!(" nonce=\"{nonce}\"")).unwrap_or_default();
    let tag = format!("<script src=\"{OUR_PATHS}{SCRIPT_PATH}\"{nonce}></script>");
    if let Some(length) = text(headers, "content-length").and_then(|it| it.parse::<u64>().ok()) {
        let longer = HeaderValue::from(length.saturating_add(tag.len() as u64));
        page.headers_mut().insert(header::CONTENT_LENGTH, longer);
    }
    page.map(|body| {
        Body::from_stream(body.into_data_stream().chain(stream::iter([Ok(tag.into())])))
    })
}

/// What the page's own policy lets scripts run by.
fn nonce(headers: &HeaderMap) -> Option<&str> {
    let policy = text(headers, "content-security-policy")?;
    let rules = policy.split_once("script-src").map_or(policy, |(_, rules)| rules);
    let (nonce, _) = rules.split_once("'nonce-")?.1.split_once('\'')?;
    nonce
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b"+/=-_".contains(&byte))
        .then_some(nonce)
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

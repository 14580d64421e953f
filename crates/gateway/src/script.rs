//! The script that is added to every page of a preview.

use async_stream::try_stream;
use axum::{
    body::{Body, BodyDataStream, Bytes},
    response::{IntoResponse, Response},
};
use futures::{Stream, TryStreamExt};
use http::{HeaderMap, HeaderValue, header};

use crate::{address::OUR_PATHS, headers::text};

/// Under [`OUR_PATHS`].
pub(crate) const SCRIPT_PATH: &str = "input.js";

pub(crate) fn script() -> Response {
    let headers =
        [(header::CONTENT_TYPE, "text/javascript"), (header::CACHE_CONTROL, "max-age=3600")];
    (headers, concat!(include_str!("console.js"), include_str!("input.js"))).into_response()
}

/// Adds the script just after a page's doctype, so that it sees the errors of every other. A page
/// with none gets it after its end, where browsers still run it. Nothing is parsed or held back.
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
    page.map(|body| Body::from_stream(insert(tag.into(), body.into_data_stream())))
}

fn insert(tag: Bytes, mut page: BodyDataStream) -> impl Stream<Item = Result<Bytes, axum::Error>> {
    try_stream! {
        let mut first = page.try_next().await?.unwrap_or_default();
        let mut tag = Some(tag);
        if let Some(end) = end_of_doctype(&first) {
            first = [&first[..end], &tag.take().unwrap_or_default(), &first[end..]].concat().into();
        }
        yield first;
        while let Some(chunk) = page.try_next().await? {
            yield chunk;
        }
        if let Some(tag) = tag {
            yield tag;
        }
    }
}

fn end_of_doctype(page: &[u8]) -> Option<usize> {
    const DOCTYPE: &[u8] = b"<!doctype";
    let start = page.strip_prefix("\u{feff}".as_bytes()).unwrap_or(page).trim_ascii_start();
    let has_one = start.get(..DOCTYPE.len())?.eq_ignore_ascii_case(DOCTYPE);
    page.iter().position(|byte| *byte == b'>').filter(|_| has_one).map(|at| at + 1)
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

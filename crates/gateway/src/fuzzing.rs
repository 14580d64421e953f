//! Targets for `scripts/fuzz`. An input is lines of headers, an empty line, and a body.

use axum::{
    body::{Body, to_bytes},
    response::Response,
};
use futures::FutureExt;
use http::{HeaderMap, HeaderName, HeaderValue, header};

use crate::{
    Site,
    address::{Address, Target},
    from_app, script, to_app,
};

/// An app sets no cookie of ours or for another host, and sees none of ours.
pub fn cookies(data: &[u8]) {
    let site = Site::new("example.com", 80).expect("a valid domain");
    let address = Address::parse("80-k3v9x2m7q1ab").expect("a valid address");
    let target = Target { address, origin: "http://80-k3v9x2m7q1ab.example.com".into() };
    let (mut answer, mut request) = (message(data).0, message(data).0);

    from_app::confine(&mut answer, &site, &target);
    for line in answer.get_all(header::SET_COOKIE) {
        let mut parts = line.as_bytes().split(|byte| *byte == b';');
        // As a browser has it: a cookie with no name is sent back as its value alone.
        let (name, value) = halves(parts.next().unwrap_or_default());
        assert!(!is_ours(if name.is_empty() { value } else { name }), "{line:?}");
        assert!(parts.all(|part| !halves(part).0.eq_ignore_ascii_case(b"domain")), "{line:?}");
    }
    to_app::prepare(&mut request, &site, &target);
    for line in request.get_all(header::COOKIE) {
        let mut pairs = line.as_bytes().split(|byte| *byte == b';');
        assert!(pairs.all(|pair| !is_ours(halves(pair).0)), "{line:?}");
    }
}

/// A page gains one tag or none, is otherwise the same, and has the length that it announces.
pub fn pages(data: &[u8]) {
    let (mut headers, page) = message(data);
    headers.insert(header::CONTENT_LENGTH, page.len().into());
    let mut answer = Response::new(Body::from(page.to_vec()));
    *answer.headers_mut() = headers;
    let (head, body) = script::with_script(answer).into_parts();
    let sent =
        to_bytes(body, usize::MAX).now_or_never().expect("it is ready").expect("it is whole");
    assert_eq!(head.headers[header::CONTENT_LENGTH], sent.len().to_string());

    let added = sent.len() - page.len();
    let is_added_at = |at: usize| {
        let tag = &sent[at..at + added];
        tag.starts_with(b"<script ")
            && tag.iter().filter(|byte| **byte == b'>').count() == 2
            && [&sent[..at], &sent[at + added..]].concat() == page
    };
    assert!(sent == page || (0..=page.len()).any(is_added_at));
}

fn is_ours(name: &[u8]) -> bool {
    name.starts_with(b"sablon-") || name.starts_with(b"__Host-sablon-")
}

fn halves(pair: &[u8]) -> (&[u8], &[u8]) {
    let mut halves = pair.splitn(2, |byte| *byte == b'=').map(<[u8]>::trim_ascii);
    (halves.next().unwrap_or_default(), halves.next().unwrap_or_default())
}

fn message(data: &[u8]) -> (HeaderMap, &[u8]) {
    let end = data.windows(2).position(|pair| pair == b"\n\n").unwrap_or(data.len());
    let header = |line: &[u8]| {
        let mut parts = line.splitn(2, |byte| *byte == b':');
        let name = HeaderName::from_bytes(parts.next()?).ok()?;
        Some((name, HeaderValue::from_bytes(parts.next()?.trim_ascii()).ok()?))
    };
    (data[..end].split(|byte| *byte == b'\n').filter_map(header).collect(), &data[end..])
}

//! What an app sees of a request: nothing of ours, and a host that a stock dev server accepts.

use http::{HeaderMap, header};

use crate::{
    Site,
    address::{OUR_PATHS, Target},
    headers::{edit, remove_where, text, without},
    site::{cookie_pairs, is_our_cookie},
};

pub(crate) fn prepare(headers: &mut HeaderMap, site: &Site, target: &Target) {
    remove_ours(headers);
    if !site.suits_dev_servers() {
        pose_as_localhost(headers, target);
    }
}

pub(crate) fn remove_ours(headers: &mut HeaderMap) {
    // Frameworks believe `X-Forwarded-Host` over `Host`. hyper answers `Expect` itself.
    remove_where(headers, |name| {
        let name = name.as_str();
        name.starts_with("x-sablon-")
            || name.starts_with("x-forwarded-")
            || matches!(name, "forwarded" | "expect")
    });
    if cookie_pairs(headers).any(is_our_cookie) {
        edit(headers, header::COOKIE, |line| without(line, b';', is_our_cookie));
    }
    if text(headers, "referer").is_some_and(|referer| referer.contains(OUR_PATHS)) {
        headers.remove(header::REFERER);
    }
}

/// Vite refuses a `Host` outside localhost, and Next.js an `Origin`. For a server action, Next.js
/// also wants the two to agree. Another site's origin stays as it is, for the app to judge.
fn pose_as_localhost(headers: &mut HeaderMap, target: &Target) {
    let host = format!("localhost:{}", target.address.port);
    edit(headers, header::HOST, |_| host.clone().into());
    for name in [header::ORIGIN, header::REFERER] {
        edit(headers, name, |url| match url.strip_prefix(target.origin.as_bytes()) {
            Some(path @ ([] | [b'/', ..])) => [b"http://", host.as_bytes(), path].concat(),
            _ => url.into(),
        });
    }
}

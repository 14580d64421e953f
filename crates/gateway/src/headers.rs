//! Reads and edits headers as bytes, so that whatever we do not change passes exactly as it came.

use http::{HeaderMap, HeaderName, HeaderValue, header};

/// A header that is not text reads as empty: present, and equal to nothing that we look for.
pub(crate) fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

/// In lower case.
pub(crate) fn host(headers: &HeaderMap) -> String {
    let host = headers.get(header::HOST).map(HeaderValue::as_bytes).unwrap_or_default();
    String::from_utf8_lossy(host).to_ascii_lowercase()
}

pub(crate) fn split(list: &[u8], separator: u8) -> impl Iterator<Item = &[u8]> {
    list.split(move |&byte| byte == separator).map(<[u8]>::trim_ascii)
}

/// A list without the items that are `unwanted`.
pub(crate) fn without(list: &[u8], separator: u8, unwanted: impl Fn(&[u8]) -> bool) -> Vec<u8> {
    let kept = split(list, separator).filter(|item| !item.is_empty() && !unwanted(item));
    kept.collect::<Vec<_>>().join(&[separator, b' '][..])
}

/// Whether an item such as `Domain=example.com` or `frame-ancestors 'none'` has this name.
pub(crate) fn is_named(item: &[u8], name: &str) -> bool {
    let first = item.split(|&byte| byte == b'=' || byte.is_ascii_whitespace()).next();
    first.is_some_and(|first| first.eq_ignore_ascii_case(name.as_bytes()))
}

/// Edits each line of a header, and drops those that come out empty.
pub(crate) fn edit(headers: &mut HeaderMap, name: HeaderName, change: impl Fn(&[u8]) -> Vec<u8>) {
    let lines: Vec<_> = headers.get_all(&name).iter().map(|line| change(line.as_bytes())).collect();
    headers.remove(&name);
    for line in lines.into_iter().filter(|line| !line.is_empty()) {
        if let Ok(line) = HeaderValue::try_from(line) {
            headers.append(&name, line);
        }
    }
}

/// Removes what describes one connection and not the message, but for an upgrade that we carry.
/// `Transfer-Encoding` stays, since hyper frames the next hop by it.
pub(crate) fn leave_hop(headers: &mut HeaderMap, upgrade: Option<HeaderValue>) {
    let listed: Vec<HeaderName> = (headers.get_all(header::CONNECTION).iter())
        .flat_map(|line| split(line.as_bytes(), b','))
        .filter_map(|name| HeaderName::from_bytes(name).ok())
        .collect();
    remove_where(headers, |name| {
        listed.contains(name)
            || matches!(name.as_str(), "connection" | "keep-alive" | "te" | "upgrade")
            || name.as_str().starts_with("proxy-")
    });
    if let Some(protocol) = upgrade {
        headers.insert(header::CONNECTION, HeaderValue::from_static("Upgrade"));
        headers.insert(header::UPGRADE, protocol);
    }
}

pub(crate) fn remove_where(headers: &mut HeaderMap, unwanted: impl Fn(&HeaderName) -> bool) {
    for name in headers.keys().filter(|name| unwanted(name)).cloned().collect::<Vec<_>>() {
        headers.remove(name);
    }
}

/// From `name: value` lines, separated by `|`.
#[cfg(test)]
pub(crate) fn parse(lines: &str) -> HeaderMap {
    let pairs = lines.split('|').filter_map(|line| line.split_once(": "));
    let header = |(name, value): (&str, &str)| {
        Some((name.parse().ok()?, HeaderValue::from_bytes(value.as_bytes()).ok()?))
    };
    pairs.map(|pair| header(pair).expect("a valid header")).collect()
}

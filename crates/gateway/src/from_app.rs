//! What a browser sees of an app's answer: it works in the Studio's frame, and has no effect beyond
//! its own origin.

use http::{HeaderMap, HeaderName, HeaderValue, header};
use url::{Position, Url};

use crate::{
    Site,
    address::Target,
    headers::{edit, is_named, split, text, without},
    site::is_our_cookie,
};

const CLEAR_SITE_DATA: HeaderName = HeaderName::from_static("clear-site-data");
const RESOURCE_POLICY: HeaderName = HeaderName::from_static("cross-origin-resource-policy");

pub(crate) fn confine(headers: &mut HeaderMap, site: &Site, target: &Target) {
    edit(headers, header::LOCATION, |url| seen_from_outside(url, target).unwrap_or(url.into()));
    confine_cookies(headers);
    // Who may frame a preview is for `Fence` to say.
    headers.remove(header::X_FRAME_OPTIONS);
    edit(headers, header::CONTENT_SECURITY_POLICY, |policies| {
        let edited = |policy| without(policy, b';', |rule| is_named(rule, "frame-ancestors"));
        split(policies, b',').map(edited).collect::<Vec<_>>().join(&b',')
    });
    if redirects_to_itself(headers, target) {
        // The next request must still show that it comes from a frame that is allowed.
        headers.remove(header::REFERRER_POLICY);
    } else if !site.is_secure() {
        // Here `Referer` is the only proof of a page's own requests. Other sites still get none.
        edit(headers, header::REFERRER_POLICY, |policies| {
            let is_silent = split(policies, b',').last() == Some(b"no-referrer");
            if is_silent { b"same-origin".into() } else { policies.into() }
        });
    }
}

pub(crate) fn confine_cookies(headers: &mut HeaderMap) {
    edit(headers, header::SET_COOKIE, for_this_host_alone);
    // These would clear the cookies of the whole site, the Studio's among them.
    edit(headers, CLEAR_SITE_DATA, |kinds| {
        without(kinds, b',', |kind| matches!(kind, br#""cookies""# | br#""*""#))
    });
}

/// In another site's frame, a browser that blocks third-party cookies keeps only this kind.
pub(crate) fn partition_cookies(headers: &mut HeaderMap) {
    edit(headers, header::SET_COOKIE, |line| {
        // Of two attributes with one name, the last counts.
        [line, b"; SameSite=None; Secure; Partitioned"].concat()
    });
}

/// Headers for every answer on a preview's host, with which the browser itself keeps other pages
/// out. It has to: previews share its cache, and what comes from there never passes the gateway.
pub(crate) struct Fence {
    framers: HeaderValue,
}

impl Fence {
    pub(crate) fn new(site: &Site) -> Self {
        let framers =
            format!("frame-ancestors 'self' {}", Vec::from_iter(site.framers()).join(" "));
        Self { framers: framers.try_into().expect("checked origins are ASCII") }
    }

    pub(crate) fn put_around(&self, headers: &mut HeaderMap) {
        headers.append(header::CONTENT_SECURITY_POLICY, self.framers.clone());
        headers.insert(RESOURCE_POLICY, HeaderValue::from_static("same-origin"));
        headers.append(header::VARY, HeaderValue::from_static("Origin"));
    }
}

fn redirects_to_itself(headers: &HeaderMap, target: &Target) -> bool {
    let leads_here = |location| {
        let here = Url::parse(&target.origin).ok()?;
        Some(here.join(location).ok()?.origin() == here.origin())
    };
    text(headers, "location").and_then(leads_here).unwrap_or(false)
}

/// The preview's URL for one that names the app as it knows itself.
fn seen_from_outside(url: &[u8], target: &Target) -> Option<Vec<u8>> {
    let url = Url::parse(str::from_utf8(url).ok()?).ok()?;
    let is_app = url.scheme() == "http"
        && matches!(url.host_str()?, "localhost" | "127.0.0.1" | "0.0.0.0" | "[::1]" | "[::]")
        && url.port_or_known_default() == Some(target.address.port);
    is_app.then(|| format!("{}{}", target.origin, &url[Position::BeforePath..]).into())
}

fn for_this_host_alone(line: &[u8]) -> Vec<u8> {
    let mut parts = split(line, b';');
    let Some(pair) = parts.next().filter(|pair| !is_our_cookie(pair)) else { return Vec::new() };
    let attributes = parts.filter(|attribute| !is_named(attribute, "domain"));
    [pair].into_iter().chain(attributes).collect::<Vec<_>>().join(&b"; "[..])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{address::Address, headers::parse};

    #[test]
    fn an_answer_changes_only_where_it_would_reach_beyond_its_origin() {
        let site = Site::new("a.test", 80).unwrap();
        let address = Address::parse("3000-k3v9x2m7q1ab").unwrap();
        let target = Target { address, origin: "http://shop.a.test".into() };
        for (name, sent, seen) in [
            ("location", "http://localhost:3000/a?b#c", "http://shop.a.test/a?b#c"),
            ("location", "http://[::1]:3000", "http://shop.a.test/"),
            ("location", "http://localhost:30001/", "http://localhost:30001/"),
            ("location", "/a?to=http://localhost:3000", "/a?to=http://localhost:3000"),
            ("set-cookie", "domain=é;DOMAIN = a.test; Path=/; Domain=b", "domain=é; Path=/"),
            ("set-cookie", "sablon-preview=x", ""),
            ("set-cookie", "__Host-sablon-session =x; Secure", ""),
            ("set-cookie", "= sablon-session=x", ""),
            ("clear-site-data", r#""cache", "cookies", "*""#, r#""cache""#),
            ("x-frame-options", "DENY", ""),
            ("content-security-policy", "Frame-Ancestors 'none'", ""),
            ("content-security-policy", "a b; frame-ancestors c, d e", "a b,d e"),
            ("referrer-policy", "no-referrer", "same-origin"),
            ("referrer-policy", "no-referrer-when-downgrade", "no-referrer-when-downgrade"),
        ] {
            let mut headers = parse(&format!("{name}: {sent}"));
            confine(&mut headers, &site, &target);
            let left = headers.get(name).map_or(&b""[..], HeaderValue::as_bytes);
            assert_eq!(String::from_utf8_lossy(left), seen, "{name}: {sent}");
        }
    }
}

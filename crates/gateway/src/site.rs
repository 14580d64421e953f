//! Where the Studio and previews are, and the browser rules that both follow.
//!
//! They share a site, so a browser sends each one's cookies with requests that any other makes.
//! `SameSite` protects nothing here: [`Site::is_from`] does.

mod origins;
mod proxies;

use std::{fmt::Display, sync::Arc, time::Duration};

use cookie::{Cookie, SameSite};
use http::{HeaderMap, HeaderValue, Method, header};
use ipnet::IpNet;
use percent_encoding::percent_decode;
use sablon_protocol::{
    Code, Result,
    api::{LONGEST_HOST_NAME, is_host_name},
};

use crate::headers::{split, text};

/// Where E2B's SDKs look for the API when they are given only a domain.
pub const E2B_SUBDOMAIN: &str = "api";
/// It leaves room for a preview's `PORT-ID.`.
const LONGEST_DOMAIN: usize = LONGEST_HOST_NAME - "65535-k3v9x2m7q1ab.".len();

#[derive(Debug, Clone)]
pub struct Site {
    domain: Arc<str>,
    port: u16,
    has_https: bool,
    proxies: Arc<[IpNet]>,
    allowed_origins: Arc<[String]>,
    allowed_hosts: Arc<[String]>,
}

impl Site {
    pub fn new(domain: &str, port: u16) -> Result<Self> {
        let name = domain.to_ascii_lowercase();
        let labels: Vec<&str> = name.split('.').collect();
        let flaw = if name.len() > LONGEST_DOMAIN || !is_host_name(&name) {
            "give a host name alone, with no scheme, port or path"
        } else if labels.last().is_some_and(|last| last.starts_with(|c: char| c.is_ascii_digit())) {
            "previews are its subdomains, which an IP address does not have"
        } else if labels.len() < 2 {
            "it needs a dot, or browsers drop the cookies of an app in the Studio's frame"
        } else {
            return Ok(Self {
                domain: name.into(),
                port,
                has_https: false,
                proxies: Arc::default(),
                allowed_origins: Arc::default(),
                allowed_hosts: Arc::default(),
            });
        };
        Err(Code::InvalidRequest.because(format!(
            "{domain:.80?} cannot be the domain: {flaw}. An example is sablon.localhost."
        )))
    }

    /// Whether visitors come by HTTPS, ours or a proxy's.
    pub fn with_https(self, has_https: bool) -> Self {
        Self { has_https, ..self }
    }

    /// In lower case.
    pub fn domain(&self) -> &str {
        &self.domain
    }

    pub fn scheme(&self) -> &'static str {
        if self.has_https { "https" } else { "http" }
    }

    pub fn studio_origin(&self) -> String {
        self.origin_at(&self.domain)
    }

    pub(crate) fn origin_of(&self, subdomain: impl Display) -> String {
        self.origin_at(&format!("{subdomain}.{}", self.domain))
    }

    pub(crate) fn origin_at(&self, name: &str) -> String {
        match (self.scheme(), self.port) {
            (scheme @ "http", 80) | (scheme @ "https", 443) => format!("{scheme}://{name}"),
            (scheme, port) => format!("{scheme}://{name}:{port}"),
        }
    }

    /// What comes before our domain in a lower-case `Host`.
    pub fn subdomain_in<'a>(&self, host: &'a str) -> Option<&'a str> {
        name_in(host).strip_suffix(&*self.domain)?.strip_suffix('.')
    }

    /// A `Set-Cookie` value for one of our cookies, confined to the host that sends it.
    pub fn set_cookie(&self, name: &str, value: &str, lifetime: Duration) -> HeaderValue {
        let cookie = Cookie::build((self.cookie_name(name), value))
            .path("/")
            .http_only(true)
            .secure(self.is_secure())
            .same_site(SameSite::Lax)
            .max_age(lifetime.try_into().unwrap_or(cookie::time::Duration::MAX))
            .build();
        cookie.encoded().to_string().try_into().expect("an encoded cookie is printable ASCII")
    }

    /// The value of one of our cookies. Without `__Host-`, a page on a sibling host can plant a
    /// second one of the same name, and then neither is believed.
    pub fn cookie(&self, headers: &HeaderMap, name: &str) -> Option<String> {
        let mut values = self.cookies(headers, name);
        values.next().filter(|_| values.next().is_none())
    }

    pub(crate) fn cookies(&self, headers: &HeaderMap, name: &str) -> impl Iterator<Item = String> {
        // Names are compared as bytes: one that had to be decoded or trimmed to read as ours is
        // one on which the browser did not enforce `__Host-`.
        let start = self.cookie_name(name) + "=";
        cookie_pairs(headers)
            .filter_map(move |pair| pair.strip_prefix(start.as_bytes()))
            .map(|value| percent_decode(value).decode_utf8_lossy().into_owned())
    }

    /// Whether a request to `origin` that only a cookie vouches for may be obeyed: it comes from
    /// a page of that very origin, or merely opens a page in a tab.
    pub fn is_from(&self, origin: &str, method: &Method, headers: &HeaderMap) -> bool {
        let reads = matches!(*method, Method::GET | Method::HEAD);
        match (text(headers, "sec-fetch-site"), text(headers, "origin")) {
            // A page that sends no referrers posts its own forms with a null origin.
            (Some("same-origin"), sender) => sender.is_none_or(|it| it == origin || it == "null"),
            (None, Some(sender)) => sender == origin,
            (Some(_), Some(_)) => false,
            (Some("none"), None) => reads,
            // The destination is empty when the origin's own service worker passes it on.
            (Some(_), None) => {
                let destination = text(headers, "sec-fetch-dest");
                reads && is_navigation(headers) && matches!(destination, Some("document" | "empty"))
            }
            // Over plain HTTP, outside localhost, browsers send no `Sec-Fetch-*`.
            (None, None) => reads && (is_navigation(headers) || is_referred_by(origin, headers)),
        }
    }

    /// Its addresses work only on this machine.
    pub fn is_local(&self) -> bool {
        self.domain.ends_with(".localhost")
    }

    /// Browsers treat `*.localhost` as they do HTTPS.
    pub(crate) fn is_secure(&self) -> bool {
        self.has_https || self.is_local()
    }

    /// Whether a stock dev server accepts a preview's own host and origin.
    pub(crate) fn suits_dev_servers(&self) -> bool {
        self.is_local() && !self.has_https
    }

    /// HSTS binds every port of a host, so it would break whatever plain HTTP is on another.
    pub(crate) fn insists_on_https(&self) -> bool {
        self.has_https && self.port == 443 && !self.is_local()
    }

    fn cookie_name(&self, name: &str) -> String {
        let prefix = if self.is_secure() { "__Host-" } else { "" };
        format!("{prefix}sablon-{name}")
    }
}

/// Each `name=value` that a request carries.
pub(crate) fn cookie_pairs(headers: &HeaderMap) -> impl Iterator<Item = &[u8]> {
    headers.get_all(header::COOKIE).iter().flat_map(|line| split(line.as_bytes(), b';'))
}

/// Whether a `name=value` is in the range of names that we keep for ourselves.
pub(crate) fn is_our_cookie(pair: &[u8]) -> bool {
    // A cookie that is set as `=name=value` comes back as `name=value`.
    let pair = pair.strip_prefix(b"=").unwrap_or(pair).trim_ascii_start();
    pair.strip_prefix(b"__Host-").unwrap_or(pair).starts_with(b"sablon-")
}

/// Whether a browser will show the answer as a page, in a tab or in a frame.
pub(crate) fn is_navigation(headers: &HeaderMap) -> bool {
    match text(headers, "sec-fetch-mode") {
        Some(mode) => mode == "navigate",
        // Browsers put it on navigations alone. A script that adds it reveals its `Origin`.
        None => headers.contains_key(header::UPGRADE_INSECURE_REQUESTS),
    }
}

pub(crate) fn is_referred_by(origin: &str, headers: &HeaderMap) -> bool {
    let path = text(headers, "referer").and_then(|referer| referer.strip_prefix(origin));
    path.is_some_and(|path| path.starts_with('/'))
}

/// A `Host` without its port.
pub(crate) fn name_in(host: &str) -> &str {
    host.split_once(':').map_or(host, |(name, _)| name).trim_end_matches('.')
}

#[cfg(test)]
mod tests;

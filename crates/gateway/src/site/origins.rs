//! The names by which the API may be called, and the other sites that the operator trusts.

use std::net::{Ipv4Addr, Ipv6Addr};

use http::HeaderMap;

use super::{Site, is_referred_by, name_in};

impl Site {
    /// Lets pages of these origins call the API with a token, and frame previews.
    pub fn open_to(self, origins: &[String]) -> Self {
        Self { allowed_origins: origins.into(), ..self }
    }

    /// Lets the API be called by these lower-case names too.
    pub fn also_at(self, hosts: &[String]) -> Self {
        Self { allowed_hosts: hosts.into(), ..self }
    }

    pub(crate) fn allows_origin(&self, origin: &str) -> bool {
        self.allowed_origins.iter().any(|allowed| allowed == origin)
    }

    /// The origins that may show a preview in a frame.
    pub(crate) fn framers(&self) -> impl Iterator<Item = String> {
        [self.studio_origin()].into_iter().chain(self.allowed_origins.iter().cloned())
    }

    pub(crate) fn is_referred_by_framer(&self, headers: &HeaderMap) -> bool {
        self.framers().any(|framer| is_referred_by(&framer, headers))
    }

    /// Whether a lower-case `Host` is the domain, or under it.
    pub(crate) fn owns(&self, host: &str) -> bool {
        name_in(host) == &*self.domain || self.subdomain_in(host).is_some()
    }

    /// Whether a lower-case `Host` is one that no stranger can have pointed at us. Under any other,
    /// a stranger's page would share an origin with the API.
    pub(crate) fn is_bare(&self, host: &str) -> bool {
        let name = name_in(host);
        let bracketed = host.strip_prefix('[').and_then(|rest| rest.split_once(']'));
        matches!(host, "")
            || name == "localhost"
            || name.parse::<Ipv4Addr>().is_ok()
            || bracketed.is_some_and(|(address, _)| address.parse::<Ipv6Addr>().is_ok())
            || self.allowed_hosts.iter().any(|allowed| allowed == name)
    }
}

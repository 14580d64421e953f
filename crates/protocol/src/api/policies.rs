//! How long a sandbox lives, and what it may connect to.

use std::{net::Ipv4Addr, time::Duration};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Destination;

/// Activity does not put it off. A sandbox that is started again gets at least 5 more minutes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Lifetime {
    pub ends_at: Timestamp,
    pub then: Ending,
    /// The project is removed once its sandbox has been paused or off for this many seconds.
    pub kept_for_s: Option<u32>,
}

impl Lifetime {
    pub const RENEWAL: Duration = Duration::from_mins(5);
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewLifetime {
    /// From now, such as `30m`. With an empty one, the sandbox has no lifetime.
    pub lasts: String,
    /// `pause` by default.
    pub then: Option<Ending>,
    /// How long it may be paused or off before the project is removed. For ever by default.
    pub kept_for: Option<String>,
}

/// What happens when a lifetime is over.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    #[default]
    Pause,
    Stop,
    /// The project goes, with every file.
    Remove,
}

/// It narrows what the operator allows, and never widens it. With both lists empty, it is open.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Outbound {
    /// Addresses, ranges, host names and `*.` patterns. They win over `deny`.
    #[serde(default)]
    #[schema(required)]
    pub allow: Vec<Destination>,
    /// Addresses and ranges. `0.0.0.0/0` is everything, DNS included.
    #[serde(default)]
    #[schema(required)]
    pub deny: Vec<Destination>,
}

impl Outbound {
    /// Closed to all but these.
    pub fn only(allow: Vec<Destination>) -> Self {
        Self { allow, deny: vec![Destination::everything()] }
    }

    pub fn is_open(&self) -> bool {
        self.deny.is_empty()
    }

    pub fn is_closed_by_default(&self) -> bool {
        self.deny.iter().any(|denied| matches!(denied.range(), Some((_, 0))))
    }
}

impl Destination {
    pub fn everything() -> Self {
        "0.0.0.0/0".parse().expect("a valid range")
    }

    /// With the length of its prefix. Nothing for a host name.
    pub fn range(&self) -> Option<(Ipv4Addr, u8)> {
        range(self.as_str())
    }

    /// A pattern covers subdomains at any depth, and not the domain itself.
    pub fn names(&self, host: &str) -> bool {
        let (ours, host) = (self.as_str().to_ascii_lowercase(), host.to_ascii_lowercase());
        ours.strip_prefix('*').map_or(ours == host, |domain| host.ends_with(domain))
    }

    pub(crate) fn is_valid(text: &str) -> bool {
        let is_label = |label: &str| {
            (1..=63).contains(&label.len())
                && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        };
        let name = text.strip_prefix("*.").unwrap_or(text);
        let is_name = name.len() <= 253
            && name.split('.').all(is_label)
            && name.rsplit('.').next().is_some_and(|last| last.starts_with(char::is_alphabetic));
        is_name || range(text).is_some()
    }
}

fn range(text: &str) -> Option<(Ipv4Addr, u8)> {
    let (address, prefix) = text.split_once('/').unwrap_or((text, "32"));
    Some((address.parse().ok()?, prefix.parse().ok().filter(|prefix| *prefix <= 32)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_destination_is_an_address_a_range_or_a_name() {
        for text in ["", "*", "1.2.3", "1.2.3.4/33", "::/0", "a b", "a.b/8", "a.*.b", "a;b", "a..b"]
        {
            assert!(text.parse::<Destination>().is_err(), "{text}");
        }
        let names = |ours: &str, host| ours.parse::<Destination>().unwrap().names(host);
        assert!(names("PyPI.org", "pypi.ORG") && names("*.pypi.org", "a.b.pypi.org"));
        assert!(!names("pypi.org", "a.pypi.org"));
        assert!(!names("*.pypi.org", "pypi.org") && !names("*.pypi.org", "notpypi.org"));
    }
}

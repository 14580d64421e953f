//! A published app's own domains.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// What DNS allows a name.
pub const LONGEST_HOST_NAME: usize = 253;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Domain {
    /// In lower case, and in Punycode if it is not ASCII.
    pub name: String,
    pub url: String,
    pub state: DomainState,
    /// Either record makes the name this app's. The `TXT` is for a name that can have no `CNAME`,
    /// such as `example.com`, which also needs the `A` and `AAAA` records of the app's own host.
    pub records: Vec<DnsRecord>,
    /// Why it is not `ready`, and what to do.
    pub trouble: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum DomainState {
    /// Neither record has been found.
    Unverified,
    /// It is the app's, and has no certificate yet.
    Uncertified,
    Ready,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct DnsRecord {
    /// `CNAME` or `TXT`.
    pub kind: String,
    pub name: String,
    pub value: String,
}

impl Domain {
    /// Its state, and what is left to do.
    pub fn summary(&self) -> String {
        let Self { url, trouble, .. } = self;
        trouble
            .as_ref()
            .map_or(format!("{url} is ready."), |it| format!("{url} is not ready. {it}"))
    }
}

/// Whether it is letters, digits and hyphens, in labels that DNS allows.
pub fn is_host_name(name: &str) -> bool {
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
            && label.trim_matches('-') == label
    };
    name.len() <= LONGEST_HOST_NAME && name.split('.').all(is_label)
}

//! Which preview a host name means.

use std::fmt;

use sablon_protocol::Id;

/// Paths under it are the gateway's own on every preview, and never reach the app.
pub(crate) const OUR_PATHS: &str = "/.sablon/";

/// A project's port. As a subdomain it reads `PORT-ID`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Address {
    pub project: Id,
    pub port: u16,
}

impl Address {
    pub fn parse(subdomain: &str) -> Option<Self> {
        let (port, project) = subdomain.split_once('-')?;
        // One spelling of each port, so that a preview has one origin.
        let port = port.parse().ok().filter(|_| !port.starts_with(['0', '+']))?;
        Some(Self { project: project.parse().ok()?, port })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}-{}", self.port, self.project)
    }
}

/// A preview, as one request names it.
pub(crate) struct Target {
    pub(crate) address: Address,
    /// From the request's `Host`, whose port is not ours if it came through a forwarded one.
    pub(crate) origin: String,
}

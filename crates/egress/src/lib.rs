//! Where the server may connect on a user's behalf, as for a webhook or an image: wherever a sandbox
//! may. Addresses are judged as the connection is made, so no name or redirection leads elsewhere.

mod tunnel;

use std::{
    io,
    net::{IpAddr, SocketAddr, UdpSocket},
    sync::Arc,
};

use ipnet::IpNet;
use reqwest::dns::{Name, Resolve, Resolving};
use sablon_protocol::{Code, Result};
use tokio::net::lookup_host;

pub use self::tunnel::Tunnel;

#[derive(Clone, Default)]
pub struct Egress {
    allowed: Arc<[IpNet]>,
}

impl Egress {
    /// `allowed` are the private ranges that the operator has opened.
    pub fn new(allowed: &[IpNet]) -> Self {
        Self { allowed: allowed.into() }
    }

    /// Those of a host's addresses that are open. It is an error if there are none.
    pub async fn resolve(&self, host: &str, port: u16) -> Result<Vec<SocketAddr>> {
        let found = lookup_host((host.trim_matches(['[', ']']), port)).await;
        let open = Vec::from_iter(found.into_iter().flatten().filter(|it| self.is_open(it.ip())));
        // One message for both, so that nobody can map the names of a private network.
        Some(open).filter(|open| !open.is_empty()).ok_or_else(|| {
            Code::Forbidden.because(format!(
                "{host:.200} has no public address. Only an operator may use a private one."
            ))
        })
    }

    fn is_open(&self, address: IpAddr) -> bool {
        let address = address.to_canonical();
        // Only an address of this host's own can be bound.
        let is_own = || UdpSocket::bind((address, 0)).is_ok();
        sablon_network::is_open(address, &self.allowed, is_own)
    }
}

/// A client asks its resolver about names alone, so whoever uses this checks bare addresses first.
impl Resolve for Egress {
    fn resolve(&self, name: Name) -> Resolving {
        let this = self.clone();
        Box::pin(async move {
            let addresses = this.resolve(name.as_str(), 0).await.map_err(io::Error::other)?;
            Ok(Box::new(addresses.into_iter()) as _)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_public_and_allowed_addresses_are_open() {
        let allowed =
            ["10.1.0.0/16", "169.254.0.0/16", "fd00:1::/32"].map(|it| it.parse().unwrap());
        let is_open = |address: &str| Egress::new(&allowed).is_open(address.parse().unwrap());
        for open in ["203.0.113.9", "10.1.2.3", "2606:4700::1", "fd00:1::5"] {
            assert!(is_open(open), "{open}");
        }
        let closed = "127.0.0.1 0.0.0.0 10.2.0.1 169.254.169.254 ::1 :: ::ffff:10.2.0.1 fe80::1 \
                      fd00:ec2::254 64:ff9b::a02:1 2002:a02:1::1";
        for closed in closed.split_whitespace() {
            assert!(!is_open(closed), "{closed}");
        }
    }
}

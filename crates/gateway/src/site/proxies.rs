//! Who is calling, when a proxy stands in front.

use std::net::{IpAddr, SocketAddr};

use http::HeaderMap;
use ipnet::IpNet;

use super::Site;
use crate::headers::split;

impl Site {
    /// Believes what these addresses say in `X-Forwarded-For`.
    pub fn behind(self, proxies: &[IpNet]) -> Self {
        Self { proxies: proxies.into(), ..self }
    }

    /// The address of whoever sent a request that reached us from `peer`.
    pub fn client_address(&self, headers: &HeaderMap, peer: IpAddr) -> IpAddr {
        // Each proxy appends its own peer, so what precedes the last stranger is that stranger's word.
        let lines = headers.get_all("x-forwarded-for").iter();
        let hops: Vec<_> = lines.flat_map(|line| split(line.as_bytes(), b',')).collect();
        let mut earlier = hops.into_iter().rev().map_while(address);
        let mut client = peer.to_canonical();
        while self.proxies.iter().any(|proxy| proxy.contains(&client))
            && let Some(hop) = earlier.next()
        {
            client = hop.to_canonical();
        }
        client
    }
}

/// Some proxies add the port.
fn address(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?;
    hop.parse().or_else(|_| hop.parse().map(|it: SocketAddr| it.ip())).ok()
}

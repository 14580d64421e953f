//! A veth pair that is an inner namespace's way out: a sandbox's to the router, and the router's to
//! the host.

use std::net::Ipv4Addr;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::namespace::Namespace;
use crate::netlink::{LOOPBACK, Mac, Netlink};
use crate::sysctl;

/// What the inner namespace calls its end.
pub(crate) const UPLINK: &str = "eth0";

const CARRIER_TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) struct Cable<'a> {
    /// What the outer namespace calls its end.
    pub name: &'a str,
    pub inner: &'a Namespace,
    pub address: Ipv4Addr,
    pub gateway: Ipv4Addr,
    pub mtu: u32,
}

impl Cable<'_> {
    /// Lays the cable from this thread's namespace, or finishes or mends one that is there.
    /// Returns the index of the outer end.
    pub(crate) fn connect(&self, outside: &Netlink) -> Result<u32> {
        let inside = self.inner.within(|| {
            sysctl::disable_ipv6("default")?;
            Netlink::open()
        })?;
        let (outer_mac, inner_mac) = self.macs()?;
        let ends = || -> Result<_> {
            let outer = outside.link(self.name)?.filter(|link| link.mac == outer_mac);
            Ok(outer.zip(inside.link(UPLINK)?).map(|(outer, inner)| (outer.index, inner.index)))
        };

        let (outer, inner) = match ends()? {
            Some(ends) => ends,
            None => {
                // Either name may still be held by a cable to a namespace that is on its way out.
                outside.remove_link(self.name)?;
                inside.remove_link(UPLINK)?;
                outside.add_veth((self.name, outer_mac), (UPLINK, inner_mac), self.inner)?;
                ends()?.with_context(|| format!("{} vanished", self.name))?
            }
        };

        sysctl::disable_ipv6(self.name)?;
        outside.bring_up(outer, Some(self.mtu))?;
        inside.bring_up(LOOPBACK, None)?;
        inside.bring_up(inner, Some(self.mtu))?;
        inside.set_address(inner, self.address.into())?;
        inside.set_neighbour(inner, self.gateway, outer_mac)?;
        inside.set_default_route(inner, self.gateway)?;
        outside.set_neighbour(outer, self.address, inner_mac)?;
        outside.set_route_to(outer, self.address)?;
        self.await_carrier(outside)?;
        Ok(outer)
    }

    /// The kernel notes the carrier a moment later and drops packets until then, which would cost
    /// the first connection a second.
    fn await_carrier(&self, outside: &Netlink) -> Result<()> {
        let deadline = Instant::now() + CARRIER_TIMEOUT;
        while !outside.link(self.name)?.is_some_and(|link| link.is_running) {
            ensure!(Instant::now() < deadline, "{} has no carrier", self.name);
            std::thread::sleep(Duration::from_micros(250));
        }
        Ok(())
    }

    /// They spell the inner namespace's number, so the outer end shows where it leads.
    fn macs(&self) -> Result<(Mac, Mac)> {
        let [a, b, c, d] = self.inner.number()?.to_be_bytes();
        Ok(([2, 0, a, b, c, d], [2, 1, a, b, c, d]))
    }
}

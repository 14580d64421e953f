//! Who has which address, and which addresses are closed to sandboxes.

use std::net::{IpAddr, Ipv4Addr};

use anyhow::{Context, Result, ensure};
use ipnet::{IpNet, Ipv4Net};

/// How many sandboxes fit.
pub const SLOTS: u16 = 16_000;

/// The router hides these, so every instance uses the same. They come from the reserved block,
/// so they shadow no range that an operator might allow.
pub(crate) const SANDBOXES: Ipv4Net = net([240, 83, 0, 0], 18);

/// The router, as sandboxes see it. It is also their resolver.
pub(crate) const GATEWAY: Ipv4Addr = Ipv4Addr::new(240, 83, 0, 1);

/// Closed unless an allowed range covers them.
pub(crate) const PRIVATE: &[Ipv4Net] = &[
    net([0, 0, 0, 0], 8),
    net([10, 0, 0, 0], 8),
    net([100, 64, 0, 0], 10),
    net([127, 0, 0, 0], 8),
    net([172, 16, 0, 0], 12),
    net([192, 0, 0, 0], 24),
    net([192, 168, 0, 0], 16),
    net([198, 18, 0, 0], 15),
    net([224, 0, 0, 0], 4),
    net([240, 0, 0, 0], 4),
];

/// Where clouds hand out the host's credentials. Closed unless allowed one address at a time.
pub(crate) const METADATA: &[Ipv4Net] = &[
    net([100, 100, 100, 200], 32), // Alibaba
    net([168, 63, 129, 16], 32),   // Azure
    net([169, 254, 0, 0], 16),     // link-local: nearly all of them
    net([192, 0, 0, 192], 32),     // Oracle
];

/// Where the link between host and router may go, in order: little-used corners of private ranges.
const LINK_POOLS: &[Ipv4Net] = &[
    net([10, 213, 83, 0], 24),
    net([172, 30, 213, 0], 24),
    net([192, 168, 213, 0], 24),
    net([100, 113, 83, 0], 24),
    net([198, 19, 213, 0], 24),
    net([240, 83, 213, 0], 24),
];

/// Whether sandboxes' rules would let a connection to this address through. They have no IPv6, so
/// for that it is what is public, and translates to no IPv4 address.
pub fn is_open(address: IpAddr, allowed: &[IpNet], is_the_hosts: impl FnOnce() -> bool) -> bool {
    let (is_public, is_metadata) = match address {
        IpAddr::V4(address) => {
            let is_in = |ranges: &[Ipv4Net]| ranges.iter().any(|range| range.contains(&address));
            (!is_in(PRIVATE), is_in(METADATA))
        }
        IpAddr::V6(address) => {
            let segments = address.segments();
            let is_public = matches!(segments, [0x2000..=0x3fff, ..]);
            let is_tunnel = matches!(segments, [0x2002, ..] | [0x2001, 0, ..]);
            (is_public && !is_tunnel, matches!(segments, [0xfd00, 0xec2, ..]))
        }
    };
    if is_metadata {
        return allowed.contains(&address.into());
    }
    allowed.iter().any(|range| range.contains(&address)) || (is_public && !is_the_hosts())
}

const fn net([a, b, c, d]: [u8; 4], prefix: u8) -> Ipv4Net {
    Ipv4Net::new_assert(Ipv4Addr::new(a, b, c, d), prefix)
}

pub(crate) fn of_slot(slot: u16) -> Result<Ipv4Addr> {
    ensure!(slot < SLOTS, "there is no slot {slot}: the network has {SLOTS}");
    Ok(Ipv4Addr::from_bits(GATEWAY.to_bits() + 1 + u32::from(slot)))
}

/// The four addresses of the link between host and router.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct LinkRange(pub Ipv4Net);

impl LinkRange {
    /// The first that overlaps nothing in `taken`. A range wider than /8 stands for the whole
    /// internet, as a default route or a VPN's two halves do, and so takes nothing.
    pub(crate) fn avoiding(taken: &[Ipv4Net]) -> Result<Self> {
        let clashes = |range: &Ipv4Net| {
            let mut taken = taken.iter().filter(|other| other.prefix_len() >= 8);
            taken.any(|other| other.contains(range) || range.contains(other))
        };
        let mut candidates = LINK_POOLS.iter().flat_map(|pool| pool.subnets(30)).flatten();
        let free = candidates.find(|range| !clashes(range));
        free.map(Self).with_context(|| format!("the host uses or allows all of {LINK_POOLS:?}"))
    }

    pub(crate) fn host(self) -> Ipv4Addr {
        Ipv4Addr::from_bits(self.0.network().to_bits() + 1)
    }

    pub(crate) fn router(self) -> Ipv4Addr {
        Ipv4Addr::from_bits(self.0.network().to_bits() + 2)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn link_avoiding(taken: &[&str]) -> Result<String> {
        let taken: Vec<_> = taken.iter().map(|range| range.parse().unwrap()).collect();
        Ok(LinkRange::avoiding(&taken)?.0.to_string())
    }

    #[test]
    fn the_link_avoids_ranges_around_it_and_addresses_within_it() {
        assert_eq!(link_avoiding(&["0.0.0.0/0", "0.0.0.0/1"]).unwrap(), "10.213.83.0/30");
        assert_eq!(link_avoiding(&["10.213.83.2/32"]).unwrap(), "10.213.83.4/30");
        assert_eq!(link_avoiding(&["10.0.0.0/8"]).unwrap(), "172.30.213.0/30");
        assert!(LinkRange::avoiding(LINK_POOLS).is_err());
    }

    #[test]
    fn every_slot_has_an_address_in_range() {
        assert_ne!(of_slot(0).unwrap(), GATEWAY);
        assert!(SANDBOXES.contains(&of_slot(SLOTS - 1).unwrap()));
        assert!(of_slot(SLOTS).is_err());
    }
}

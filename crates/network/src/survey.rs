//! What the host's network looks like at one moment.

use std::net::{IpAddr, Ipv4Addr};

use anyhow::Result;
use ipnet::Ipv4Net;
use rtnetlink::packet_route::address::{AddressAttribute, AddressMessage};
use rtnetlink::packet_route::route::{
    RouteAddress, RouteAttribute, RouteMessage, RouteMetric, RouteType,
};

use crate::netlink::{Link, Netlink};

pub(crate) const ETHERNET_MTU: u32 = 1500;

pub(crate) struct Survey {
    pub links: Vec<Link>,
    /// Each with the index of its link.
    pub addresses: Vec<(u32, Ipv4Net)>,
    routes: Vec<RouteMessage>,
}

impl Survey {
    pub(crate) fn take(netlink: &Netlink) -> Result<Self> {
        let addresses = netlink.addresses()?.iter().filter_map(ipv4_address).collect();
        Ok(Self { links: netlink.links()?, addresses, routes: netlink.routes()? })
    }

    pub(crate) fn address_of(&self, name: &str) -> Option<Ipv4Net> {
        let link = self.links.iter().find(|link| link.name == name)?;
        self.addresses.iter().find(|(index, _)| *index == link.index).map(|(_, address)| *address)
    }

    /// Every range that the host has an address in, or a route to or through.
    pub(crate) fn ranges_in_use(&self) -> Vec<Ipv4Net> {
        let routed = self.routes.iter().flat_map(|route| {
            route.attributes.iter().filter_map(|attribute| match attribute {
                RouteAttribute::Destination(RouteAddress::Inet(address)) => {
                    Ipv4Net::new(*address, route.header.destination_prefix_length).ok()
                }
                RouteAttribute::Gateway(RouteAddress::Inet(address)) => Some((*address).into()),
                _ => None,
            })
        });
        routed.chain(self.addresses.iter().map(|(_, address)| *address)).collect()
    }

    /// Whether a route leads to this very address.
    pub(crate) fn routes_to(&self, address: Ipv4Addr) -> bool {
        let destination = RouteAttribute::Destination(RouteAddress::Inet(address));
        self.routes.iter().any(|route| route.attributes.contains(&destination))
    }

    pub(crate) fn own_addresses(&self) -> Vec<Ipv4Addr> {
        self.addresses.iter().map(|(_, address)| address.addr()).collect()
    }

    /// The smallest on any way to the internet. A VPN's is a default route in a table of its own,
    /// or two routes that each cover half.
    pub(crate) fn uplink_mtu(&self) -> u32 {
        let outward = self.routes.iter().filter(|route| {
            route.header.kind == RouteType::Unicast && route.header.destination_prefix_length <= 1
        });
        let attributes = outward.flat_map(|route| &route.attributes);
        attributes.filter_map(|attribute| self.mtu_in(attribute)).fold(ETHERNET_MTU, u32::min)
    }

    fn mtu_in(&self, attribute: &RouteAttribute) -> Option<u32> {
        let of_link =
            |index| self.links.iter().find(|link| link.index == index).map(|link| link.mtu);
        match attribute {
            RouteAttribute::Oif(index) => of_link(*index),
            RouteAttribute::MultiPath(hops) => {
                hops.iter().filter_map(|hop| of_link(hop.interface_index)).min()
            }
            RouteAttribute::Metrics(metrics) => metrics.iter().find_map(|metric| match metric {
                RouteMetric::Mtu(mtu) => Some(*mtu),
                _ => None,
            }),
            _ => None,
        }
    }
}

fn ipv4_address(message: &AddressMessage) -> Option<(u32, Ipv4Net)> {
    let address = message.attributes.iter().find_map(|attribute| match attribute {
        AddressAttribute::Local(IpAddr::V4(address)) => Some(*address),
        _ => None,
    })?;
    Some((message.header.index, Ipv4Net::new(address, message.header.prefix_len).ok()?))
}

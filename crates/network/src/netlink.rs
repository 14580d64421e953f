//! Links, addresses, routes and neighbours of one namespace, as blocking calls that can be repeated.

use std::net::Ipv4Addr;
use std::os::fd::{AsFd, AsRawFd};

use anyhow::{Context, Result};
use futures::TryStreamExt;
use ipnet::Ipv4Net;
use rtnetlink::packet_route::address::AddressMessage;
use rtnetlink::packet_route::link::{
    InfoData, InfoKind, InfoVeth, LinkAttribute, LinkFlags, LinkInfo, LinkMessage,
};
use rtnetlink::packet_route::route::{RouteMessage, RouteScope};
use rtnetlink::{Handle, LinkUnspec, LinkVeth, RouteMessageBuilder};
use tokio::runtime::Runtime;

pub(crate) type Mac = [u8; 6];

/// The index of `lo` in every namespace.
pub(crate) const LOOPBACK: u32 = 1;

#[derive(Debug, Default)]
pub(crate) struct Link {
    pub index: u32,
    pub name: String,
    pub mac: Vec<u8>,
    pub mtu: u32,
    pub is_bridge: bool,
    pub is_running: bool,
}

impl From<LinkMessage> for Link {
    fn from(message: LinkMessage) -> Self {
        let is_running = message.header.flags.contains(LinkFlags::Running);
        let mut link = Self { index: message.header.index, is_running, ..Self::default() };
        for attribute in message.attributes {
            match attribute {
                LinkAttribute::IfName(name) => link.name = name,
                LinkAttribute::Address(mac) => link.mac = mac,
                LinkAttribute::Mtu(mtu) => link.mtu = mtu,
                LinkAttribute::LinkInfo(info) => {
                    link.is_bridge = info.contains(&LinkInfo::Kind(InfoKind::Bridge));
                }
                _ => {}
            }
        }
        link
    }
}

pub(crate) struct Netlink {
    handle: Handle,
    runtime: Runtime,
}

impl Netlink {
    /// Speaks to the namespace that this thread is in now, wherever it goes later.
    pub(crate) fn open() -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
        let (connection, handle, _) = runtime.block_on(async { rtnetlink::new_connection() })?;
        runtime.spawn(connection);
        Ok(Self { handle, runtime })
    }

    pub(crate) fn links(&self) -> Result<Vec<Link>> {
        let links = self.handle.link().get().execute().map_ok(Link::from);
        self.runtime.block_on(links.try_collect()).context("cannot list interfaces")
    }

    pub(crate) fn addresses(&self) -> Result<Vec<AddressMessage>> {
        let addresses = self.handle.address().get().execute();
        self.runtime.block_on(addresses.try_collect()).context("cannot list addresses")
    }

    /// The IPv4 routes of every table.
    pub(crate) fn routes(&self) -> Result<Vec<RouteMessage>> {
        let routes = self.handle.route().get(route().build()).execute();
        self.runtime.block_on(routes.try_collect()).context("cannot list routes")
    }

    pub(crate) fn link(&self, name: &str) -> Result<Option<Link>> {
        let mut links = self.handle.link().get().match_name(name).execute();
        let found = unless_gone(self.runtime.block_on(links.try_next()));
        Ok(found.with_context(|| format!("cannot look up {name}"))?.map(Link::from))
    }

    pub(crate) fn remove_link(&self, name: &str) -> Result<()> {
        let request = self.handle.link().del_with_message(LinkUnspec::new_with_name(name).build());
        unless_gone(self.runtime.block_on(request.execute()))
            .with_context(|| format!("cannot remove {name}"))
    }

    /// Makes the peer in its own namespace at once, since moving a link takes tens of milliseconds.
    pub(crate) fn add_veth(
        &self,
        (name, mac): (&str, Mac),
        (peer_name, peer_mac): (&str, Mac),
        peer_namespace: impl AsFd,
    ) -> Result<()> {
        // By default each end gets a queue for every CPU, and uses one.
        let [sending, receiving] = [LinkAttribute::NumTxQueues(1), LinkAttribute::NumRxQueues(1)];
        let peer = LinkUnspec::new_with_name(peer_name)
            .address(peer_mac.into())
            .append_extra_attribute(sending.clone())
            .append_extra_attribute(receiving.clone())
            .setns_by_fd(peer_namespace.as_fd().as_raw_fd());
        let veth = LinkVeth::new(name, peer_name)
            .address(mac.into())
            .append_extra_attribute(sending)
            .append_extra_attribute(receiving)
            .set_info_data(InfoData::Veth(InfoVeth::Peer(peer.build())));
        let request = self.handle.link().add(veth.build());
        self.runtime.block_on(request.execute()).with_context(|| format!("cannot make {name}"))
    }

    pub(crate) fn bring_up(&self, link: u32, mtu: Option<u32>) -> Result<()> {
        let mut change = LinkUnspec::new_with_index(link).up().build();
        change.attributes.extend(mtu.map(LinkAttribute::Mtu));
        let request = self.handle.link().set(change);
        self.runtime.block_on(request.execute()).context("cannot bring an interface up")
    }

    pub(crate) fn set_address(&self, link: u32, address: Ipv4Net) -> Result<()> {
        let request = self.handle.address().add(link, address.addr().into(), address.prefix_len());
        let request = request.replace().execute();
        self.runtime.block_on(request).with_context(|| format!("cannot assign {address}"))
    }

    /// Permanent entries need no ARP, and do not count against the limit that all namespaces share.
    pub(crate) fn set_neighbour(&self, link: u32, address: Ipv4Addr, mac: Mac) -> Result<()> {
        let request = self.handle.neighbours().add(link, address.into()).link_layer_address(&mac);
        self.runtime.block_on(request.replace().execute()).context("cannot add a neighbour")
    }

    pub(crate) fn set_route_to(&self, link: u32, address: Ipv4Addr) -> Result<()> {
        let direct = route().destination_prefix(address, 32).scope(RouteScope::Link);
        self.set_route(direct.output_interface(link).build())
    }

    pub(crate) fn set_default_route(&self, link: u32, gateway: Ipv4Addr) -> Result<()> {
        self.set_route(route().gateway(gateway).onlink().output_interface(link).build())
    }

    fn set_route(&self, route: RouteMessage) -> Result<()> {
        let request = self.handle.route().add(route).replace();
        self.runtime.block_on(request.execute()).context("cannot add a route")
    }
}

fn route() -> RouteMessageBuilder<Ipv4Addr> {
    RouteMessageBuilder::<Ipv4Addr>::new()
}

fn unless_gone<T: Default>(result: Result<T, rtnetlink::Error>) -> Result<T, rtnetlink::Error> {
    match result {
        Err(rtnetlink::Error::NetlinkError(error)) if error.raw_code() == -libc::ENODEV => {
            Ok(T::default())
        }
        other => other,
    }
}

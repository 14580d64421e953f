//! The kernel's notices that something on the host has changed. What it was is never read.

use std::os::fd::OwnedFd;

use anyhow::Result;
use rustix::io::Errno;
use rustix::net::netlink::{NETFILTER, SocketAddrNetlink};
use rustix::net::{AddressFamily, Protocol, SocketFlags, SocketType};

pub(crate) struct Changes(OwnedFd);

impl Changes {
    pub(crate) fn of_nftables() -> Result<Self> {
        Self::watch(Some(NETFILTER), &[libc::NFNLGRP_NFTABLES as u32])
    }

    /// Links, addresses, routes, and whether the host forwards.
    pub(crate) fn of_routing() -> Result<Self> {
        use libc::{RTNLGRP_IPV4_IFADDR, RTNLGRP_IPV4_NETCONF, RTNLGRP_IPV4_ROUTE, RTNLGRP_LINK};
        Self::watch(
            None,
            &[RTNLGRP_LINK, RTNLGRP_IPV4_IFADDR, RTNLGRP_IPV4_ROUTE, RTNLGRP_IPV4_NETCONF],
        )
    }

    fn watch(protocol: Option<Protocol>, groups: &[u32]) -> Result<Self> {
        let flags = SocketFlags::CLOEXEC | SocketFlags::NONBLOCK;
        let socket =
            rustix::net::socket_with(AddressFamily::NETLINK, SocketType::RAW, flags, protocol)?;
        let mask = groups.iter().map(|group| 1 << (group - 1)).sum();
        rustix::net::bind(&socket, &SocketAddrNetlink::new(0, mask))?;
        Ok(Self(socket))
    }

    /// Since the last call.
    pub(crate) fn any(&self) -> bool {
        let mut any = false;
        while matches!(rustix::io::read(&self.0, &mut [0; 1]), Ok(_) | Err(Errno::NOBUFS)) {
            any = true;
        }
        any
    }
}

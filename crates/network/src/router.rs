//! The namespace between the sandboxes and the host.

use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};

use anyhow::{Context, Result};

use crate::addresses::{self, GATEWAY};
use crate::cable::Cable;
use crate::namespace::Namespace;
use crate::netlink::{LOOPBACK, Link, Netlink};
use crate::survey::ETHERNET_MTU;
use crate::sysctl;

const PIN: &str = "router";
/// With its slot, the name of a sandbox's link.
const LINK: &str = "s";

pub(crate) struct Router {
    namespace: Namespace,
    mtu: AtomicU32,
}

impl Router {
    pub(crate) fn open(run_dir: &Path) -> Result<Self> {
        let namespace = Namespace::pinned_at(&run_dir.join(PIN))
            .context("cannot make the router's namespace")?;
        namespace.within(|| {
            sysctl::write(sysctl::FORWARDING, "1")?;
            // A refusal that is held back looks like a timeout.
            sysctl::write("net/ipv4/icmp_ratemask", "0")?;
            Netlink::open()?.set_address(LOOPBACK, GATEWAY.into())
        })?;
        Ok(Self { namespace, mtu: ETHERNET_MTU.into() })
    }

    pub(crate) fn remove(run_dir: &Path) -> Result<()> {
        Namespace::unpin(&run_dir.join(PIN)).context("cannot remove the router's namespace")
    }

    pub(crate) fn namespace(&self) -> &Namespace {
        &self.namespace
    }

    /// For the sandboxes that are plugged from now on.
    pub(crate) fn set_mtu(&self, mtu: u32) {
        self.mtu.store(mtu, Ordering::Relaxed);
    }

    /// The index of each slot's link.
    pub(crate) fn links(&self) -> Result<HashMap<u16, u32>> {
        let links = self.namespace.within(|| Netlink::open()?.links())?.into_iter();
        let by_slot = |link: Link| Some((link.name.strip_prefix(LINK)?.parse().ok()?, link.index));
        Ok(links.filter_map(by_slot).collect())
    }

    /// Returns the index of the sandbox's link.
    pub(crate) fn plug(&self, slot: u16, sandbox: &Namespace) -> Result<u32> {
        let cable = Cable {
            name: &format!("{LINK}{slot}"),
            inner: sandbox,
            address: addresses::of_slot(slot)?,
            gateway: GATEWAY,
            mtu: self.mtu.load(Ordering::Relaxed),
        };
        self.namespace.within(|| cable.connect(&Netlink::open()?))
    }
}

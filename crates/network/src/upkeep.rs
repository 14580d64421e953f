//! Brings the host and the router to the wanted state, and keeps them there while firewalls reload,
//! VPNs come up and addresses change.

use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use ipnet::{IpNet, Ipv4Net};
use parking_lot::Mutex;
use rustix::io::Errno;
use rustix::net::netlink::{NETFILTER, SocketAddrNetlink};
use rustix::net::{AddressFamily, SocketFlags, SocketType};

use crate::host::Host;
use crate::namespace::on_own_thread;
use crate::netlink::Netlink;
use crate::router::Router;
use crate::survey::Survey;
use crate::{firewalls, program, rules};

const INTERVAL: Duration = Duration::from_secs(2);

pub(crate) struct Upkeep {
    host: Host,
    router: Arc<Router>,
    allow: Vec<Ipv4Net>,
    nftables: NftablesChanges,
    /// The scripts that were last applied.
    router_rules: String,
    host_rules: String,
    /// What other firewalls last answered, so that it is logged once.
    complaint: Option<String>,
}

impl Upkeep {
    pub(crate) fn begin(host: Host, router: Arc<Router>, allow: &[IpNet]) -> Result<Self> {
        let allow = allow.iter().filter_map(|range| match range {
            IpNet::V4(range) => Some(range.trunc()),
            IpNet::V6(_) => {
                tracing::warn!("allowing {range} has no effect: sandboxes have IPv4 only");
                None
            }
        });
        let mut upkeep = Self {
            host,
            router,
            allow: allow.collect(),
            nftables: NftablesChanges::watch()?,
            router_rules: String::new(),
            host_rules: String::new(),
            complaint: None,
        };
        upkeep.mend(true)?;
        let _lock = upkeep.host.lock()?;
        if let Err(error) = upkeep.host.raise_terminal_limit() {
            tracing::warn!("sandboxes may run short of terminals: {error:#}");
        }
        Ok(upkeep)
    }

    pub(crate) async fn run(self) {
        let upkeep = Arc::new(Mutex::new(self));
        let mut failure = None;
        loop {
            tokio::time::sleep(INTERVAL).await;
            let (upkeep, thorough) = (upkeep.clone(), failure.is_some());
            let mended = on_own_thread(move || upkeep.lock().mend(thorough)).await;
            warn_once(&mut failure, "cannot keep up the sandboxes' network", mended);
        }
    }

    /// Unless `thorough`, runs `nft` only when something has changed, so that idling costs little.
    fn mend(&mut self, thorough: bool) -> Result<()> {
        let nftables_changed = self.nftables.any() || thorough;
        let (host, netlink) = (&self.host, Netlink::open()?);

        let lock = host.lock()?;
        let survey = Survey::take(&netlink)?;
        let range = host.link_range(&survey, &self.allow)?;
        let unrouted = host.turn_on_forwarding(&survey)?;
        self.router.set_mtu(survey.uplink_mtu());

        // The router's rules come before its cable, so that nothing passes unfiltered.
        let mut addresses = survey.own_addresses();
        addresses.retain(|address| *address != range.host());
        let wanted = rules::router(range, &self.allow, &addresses);
        if wanted != self.router_rules {
            self.router.namespace().within(|| program::nft(&wanted))?;
            self.router_rules = wanted;
        }
        if thorough || survey.address_of(&host.name).is_none() || !survey.routes_to(range.router())
        {
            host.connect(&netlink, &self.router, range)?;
        }
        drop(lock);

        let wanted = rules::host(&host.name, range, &self.allow, &unrouted);
        if wanted != self.host_rules || (nftables_changed && !has_table(&host.name)) {
            program::nft(&wanted)?;
            self.host_rules = wanted;
        }

        let admitted = firewalls::admit(&host.name, nftables_changed || self.complaint.is_some());
        warn_once(&mut self.complaint, "the host's firewall may block sandboxes", admitted);
        Ok(())
    }
}

/// Whether the table is there and has not been emptied.
fn has_table(name: &str) -> bool {
    program::run("nft", &["list", "table", "inet", name])
        .is_ok_and(|table| table.contains("masquerade"))
}

fn warn_once(last: &mut Option<String>, what: &str, outcome: Result<()>) {
    let cause = outcome.err().map(|error| format!("{error:#}"));
    if let Some(cause) = cause.as_ref().filter(|_| cause != *last) {
        tracing::warn!("{what}: {cause}");
    }
    *last = cause;
}

/// The kernel's notices of changes to the host's nftables rules.
struct NftablesChanges(OwnedFd);

impl NftablesChanges {
    fn watch() -> Result<Self> {
        let flags = SocketFlags::CLOEXEC | SocketFlags::NONBLOCK;
        let socket = rustix::net::socket_with(
            AddressFamily::NETLINK,
            SocketType::RAW,
            flags,
            Some(NETFILTER),
        )?;
        rustix::net::bind(&socket, &SocketAddrNetlink::new(0, 1 << (libc::NFNLGRP_NFTABLES - 1)))?;
        Ok(Self(socket))
    }

    /// Since the last call.
    fn any(&self) -> bool {
        let mut any = false;
        while matches!(rustix::io::read(&self.0, &mut [0; 1]), Ok(_) | Err(Errno::NOBUFS)) {
            any = true;
        }
        any
    }
}

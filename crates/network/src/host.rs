//! An instance's changes to the host, and their undoing.

use std::fs::File;
use std::net::IpAddr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ipnet::Ipv4Net;

use crate::addresses::LinkRange;
use crate::cable::Cable;
use crate::netlink::{LOOPBACK, Link, Netlink};
use crate::router::Router;
use crate::survey::{ETHERNET_MTU, Survey};
use crate::sysctl::{self, Loan};
use crate::{dns, firewalls, namespace, program, rules};

/// Begins the name of every instance's interface and table.
pub(crate) const PREFIX: &str = "sablon-";

pub(crate) struct Host {
    instance: String,
    /// Of the instance's interface and its table.
    pub name: String,
    shared_dir: PathBuf,
}

impl Host {
    pub(crate) fn new(instance: &str, run_dir: &Path) -> Result<Self> {
        let is_valid = instance.len() == 8 && instance.bytes().all(|byte| byte.is_ascii_hexdigit());
        ensure!(is_valid, "an instance is named by eight hex digits, not {instance:?}");
        let shared_dir = run_dir.parent().context("the run folder has no parent")?.to_owned();
        Ok(Self { instance: instance.into(), name: format!("{PREFIX}{instance}"), shared_dir })
    }

    /// Keeps other instances from choosing a range or changing a loan, until it is dropped.
    pub(crate) fn lock(&self) -> Result<File> {
        std::fs::create_dir_all(&self.shared_dir)?;
        let file = File::create(self.shared_dir.join("network.lock"))?;
        file.lock()?;
        Ok(file)
    }

    /// The range that the link has, or else one that shadows nothing.
    pub(crate) fn link_range(&self, survey: &Survey, allow: &[Ipv4Net]) -> Result<LinkRange> {
        if let Some(address) = survey.address_of(&self.name) {
            return Ok(LinkRange(address.trunc()));
        }
        let mut taken = survey.ranges_in_use();
        taken.extend(allow);
        taken.extend(dns::resolvers().iter().filter_map(|resolver| match resolver.ip() {
            IpAddr::V4(address) => Some(Ipv4Net::from(address)),
            IpAddr::V6(_) => None,
        }));
        LinkRange::avoiding(&taken)
    }

    pub(crate) fn connect(
        &self,
        netlink: &Netlink,
        router: &Router,
        range: LinkRange,
    ) -> Result<()> {
        let cable = Cable {
            name: &self.name,
            inner: router.namespace(),
            address: range.router(),
            gateway: range.host(),
            mtu: ETHERNET_MTU,
        };
        let link = cable.connect(netlink)?;
        netlink.set_address(link, Ipv4Net::new(range.host(), range.0.prefix_len())?)
    }

    /// Returns the interfaces between which nothing was forwarded before, and so nothing should be.
    pub(crate) fn turn_on_forwarding(&self, survey: &Survey) -> Result<Vec<u32>> {
        // What a bridge carries between its own ports can pass the forward hook too.
        let links = foreign(&survey.links).filter(|link| !link.is_bridge);
        self.forwarding()?.take(&self.instance, links.map(|link| link.index).collect())
    }

    pub(crate) fn raise_terminal_limit(&self) -> Result<()> {
        self.terminals().take(&self.instance, Vec::new()).map(drop)
    }

    /// Takes every step even if one fails.
    pub(crate) fn restore(&self) -> Result<()> {
        let _lock = self.lock()?;
        let netlink = Netlink::open()?;
        let has_bridge = netlink.links()?.iter().any(|link| link.is_bridge);
        let steps = [
            netlink.remove_link(&self.name),
            self.forwarding().and_then(|loan| loan.give_back(&self.instance, has_bridge)),
            self.terminals().give_back(&self.instance, false),
            firewalls::withdraw(&self.name),
            program::nft(&rules::removal(&self.name)),
        ];
        steps.into_iter().collect()
    }

    /// Each network namespace has its own, while instances in all of them share the folder.
    fn forwarding(&self) -> Result<Loan> {
        Ok(Loan {
            name: sysctl::FORWARDING,
            wanted: 1,
            side_effects: &["net/ipv4/conf/all/accept_redirects"],
            record: self.shared_dir.join(format!("forwarding-{}.json", namespace::cookie()?)),
        })
    }

    /// Enough for every sandbox to reach its own cap.
    fn terminals(&self) -> Loan {
        let record = self.shared_dir.join("terminals.json");
        Loan { name: "kernel/pty/max", wanted: 1 << 20, side_effects: &[], record }
    }
}

fn foreign(links: &[Link]) -> impl Iterator<Item = &Link> {
    links.iter().filter(|link| link.index != LOOPBACK && !link.name.starts_with(PREFIX))
}

//! Brings the host and the router to the wanted state, and keeps them there while firewalls reload,
//! VPNs come up and addresses change.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use ipnet::{IpNet, Ipv4Net};
use parking_lot::Mutex;

use crate::changes::Changes;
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
    nftables: Changes,
    routing: Changes,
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
            nftables: Changes::of_nftables()?,
            routing: Changes::of_routing()?,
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

    /// Unless `thorough`, looks only at what has changed, so that idling costs next to nothing.
    fn mend(&mut self, thorough: bool) -> Result<()> {
        let nftables_changed = self.nftables.any() || thorough;
        if self.routing.any() || thorough {
            self.follow_routing()?;
        }
        if nftables_changed && !has_table(&self.host.name) {
            program::nft(&self.host_rules)?;
        }
        let admitted =
            firewalls::admit(&self.host.name, nftables_changed || self.complaint.is_some());
        warn_once(&mut self.complaint, "the host's firewall may block sandboxes", admitted);
        Ok(())
    }

    fn follow_routing(&mut self) -> Result<()> {
        let (host, netlink) = (&self.host, Netlink::open()?);
        let lock = host.lock()?;
        let survey = Survey::take(&netlink)?;
        let range = host.link_range(&survey, &self.allow)?;
        let unrouted = host.turn_on_forwarding(&survey)?;
        // Connecting is itself announced as a change, so it must not be done every time.
        let is_first = self.router_rules.is_empty();
        if is_first || survey.address_of(&host.name).is_none() || !survey.routes_to(range.router())
        {
            host.connect(&netlink, &self.router, range)?;
        }
        drop(lock);
        self.router.set_mtu(survey.uplink_mtu());

        let mut addresses = survey.own_addresses();
        addresses.retain(|address| *address != range.host());
        let wanted = rules::router(range, &self.allow, &addresses);
        self.router.namespace().within(|| apply(&mut self.router_rules, wanted))?;
        apply(&mut self.host_rules, rules::host(&host.name, range, &self.allow, &unrouted))
    }
}

fn apply(applied: &mut String, wanted: String) -> Result<()> {
    if *applied != wanted {
        program::nft(&wanted)?;
        *applied = wanted;
    }
    Ok(())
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

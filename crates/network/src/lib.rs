//! The sandboxes' network on the host.
//!
//! ```text
//! sandbox eth0 ── s0 ┐
//! sandbox eth0 ── s1 ┼ router namespace: rules, NAT, DNS ─ eth0 ── sablon-INSTANCE ─ host: NAT
//! sandbox eth0 ── s2 ┘
//! ```
//!
//! Only the DNS relay lives in this process. The rest is in the kernel, and outlives it.

mod addresses;
mod cable;
mod changes;
mod dns;
mod firewalls;
#[cfg(debug_assertions)]
pub mod fuzzing;
mod host;
mod namespace;
mod netlink;
mod outbound;
mod program;
mod router;
mod rules;
mod survey;
mod sysctl;
mod upkeep;

use std::os::fd::BorrowedFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use ipnet::IpNet;
use sablon_protocol::api::Outbound;
use tokio::task::JoinSet;

pub use crate::addresses::SLOTS;
pub use crate::addresses::is_open;
use crate::host::Host;
use crate::namespace::{Namespace, on_own_thread};
use crate::outbound::Restrictions;
use crate::router::Router;
use crate::upkeep::Upkeep;

#[derive(Debug, Clone)]
pub struct Config {
    /// Eight hex digits.
    pub instance: String,
    /// The instance's own folder. Its parent holds what instances share.
    pub run_dir: PathBuf,
    /// Ranges that sandboxes may reach although they are private, or the host's.
    pub allow: Vec<IpNet>,
}

pub struct Network {
    router: Arc<Router>,
    restrictions: Arc<Restrictions>,
    _tasks: JoinSet<()>,
}

impl Network {
    /// Makes the network, or adopts the one that an earlier run left without cutting a connection.
    pub async fn open(config: Config) -> Result<Self> {
        let (router, upkeep, relay, restrictions) = on_own_thread(move || {
            let host = Host::new(&config.instance, &config.run_dir)?;
            let router = Arc::new(Router::open(&config.run_dir)?);
            let upkeep = Upkeep::begin(host, router.clone(), &config.allow)?;
            let relay = router.namespace().within(dns::Relay::bind)?;
            let restrictions = Arc::new(Restrictions::adopt(router.clone())?);
            Ok((router, upkeep, relay, restrictions))
        })
        .await
        .context("cannot set up the sandboxes' network")?;

        let mut tasks = JoinSet::new();
        relay.serve(&mut tasks, &restrictions)?;
        tasks.spawn(upkeep.run());
        Ok(Self { router, restrictions, _tasks: tasks })
    }

    /// The sandboxes' `/etc/resolv.conf`. It retries for long enough to span a restart of the relay.
    pub fn resolv_conf(&self) -> String {
        format!("nameserver {}\noptions timeout:2 attempts:5\n", addresses::GATEWAY)
    }

    /// Connects a sandbox's network namespace, taking the slot from any that had it.
    /// A namespace that is already connected keeps its link and its connections.
    pub async fn plug(&self, slot: u16, namespace: BorrowedFd<'_>) -> Result<()> {
        let (router, restrictions) = (self.router.clone(), self.restrictions.clone());
        let sandbox = Namespace::from(namespace.try_clone_to_owned()?);
        on_own_thread(move || restrictions.note_link(slot, router.plug(slot, &sandbox)?))
            .await
            .context("cannot connect the sandbox to the network")
    }

    /// Replaces the sandbox's own rules. They apply to the connections that it has, too.
    pub async fn restrict(&self, slot: u16, outbound: Outbound) -> Result<()> {
        let restrictions = self.restrictions.clone();
        on_own_thread(move || restrictions.impose(slot, outbound))
            .await
            .context("cannot set the sandbox's outbound rules")
    }
}

/// Undoes all that [`Network::open`] did to the host. No [`Network`] of the instance may be open.
pub async fn purge(instance: &str, run_dir: &Path) -> Result<()> {
    let (host, run_dir) = (Host::new(instance, run_dir)?, run_dir.to_owned());
    on_own_thread(move || {
        let restored = host.restore();
        Router::remove(&run_dir).and(restored)
    })
    .await
    .context("cannot remove the sandboxes' network")
}

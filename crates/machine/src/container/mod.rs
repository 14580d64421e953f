//! A container: made by the OCI runtime, and from then on handled through its cgroup and a pidfd.

pub(crate) mod gvisor;
mod launch;
mod namespaces;
mod oci;
mod rootfs;
mod runtime;

use std::{
    collections::BTreeSet,
    fs::{self, File},
    os::fd::{AsFd, OwnedFd},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, PidfdFlags, Signal, pidfd_open, pidfd_send_signal};
use sablon_network::Network;
use sablon_protocol::{Id, api::Outbound, machine};
use serde::{Deserialize, Serialize};
use tokio::{
    io::{Interest, unix::AsyncFd},
    time::timeout,
};

pub(crate) use self::{namespaces::Namespaces, rootfs::map_ids};
use crate::{Paths, cgroup::Cgroup, paths, readiness, slots::Slot};

/// How long processes have between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_secs(5);
const RECORD: &str = "record.json";
const KILLS: &str = "reported-kills";

pub(crate) struct Container {
    pub(crate) id: Id,
    pub(crate) cgroup: Cgroup,
    pub(crate) record: Record,
    paths: Paths,
    guest: AsyncFd<OwnedFd>,
}

/// What the next process needs to adopt a container. A later version may be the one to read it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Record {
    pid: i32,
    slot: Slot,
    pub(crate) volume_device: u32,
    /// The sandbox whose `/data` it has, and that volume's device.
    #[serde(default)]
    pub(crate) data: Option<(Id, u32)>,
    /// None while it waits in the pool.
    pub(crate) identity: Option<machine::Container>,
}

impl Container {
    /// The sandboxes' containers that still live. Every trace of any other is removed.
    pub(crate) async fn survivors(paths: &Paths) -> Result<Vec<Self>> {
        let mut folders = Cgroup::parent(paths).folders()?;
        folders.push(paths.containers());
        let mut ids = BTreeSet::<Id>::new();
        for folder in folders {
            let traces = paths::entries(&folder)?;
            ids.extend(traces.iter().filter_map(|it| it.file_name()?.to_str()?.parse().ok()));
        }
        let mut survivors = Vec::new();
        for id in ids {
            let record = fs::read(paths.bundle(&id).join(RECORD)).ok();
            let record = record.and_then(|json| serde_json::from_slice(&json).ok());
            match record.and_then(|record| Self::attach(paths, id.clone(), record).ok()) {
                Some(container) => survivors.push(container),
                // One that cannot be removed must not keep all the others from being served.
                None => remove_traces(paths, &id).await.unwrap_or_else(|error| {
                    tracing::error!(container = %id, "cannot remove a dead container: {error:#}");
                }),
            }
        }
        Slot::release_abandoned(paths)?;
        Ok(survivors)
    }

    fn attach(paths: &Paths, id: Id, record: Record) -> Result<Self> {
        let cgroup = Cgroup::of(paths, &id);
        let pid = Pid::from_raw(record.pid).context("the runtime gave no pid")?;
        let guest = pidfd_open(pid, PidfdFlags::empty()).context("the guest ended at once")?;
        // After the pidfd is open, so that it cannot be of a stranger who was given the same pid.
        ensure!(cgroup.processes()?.contains(&pid), "the guest ended at once");
        Ok(Self {
            id,
            cgroup,
            record,
            paths: paths.clone(),
            guest: readiness::watch(guest, Interest::READABLE)?,
        })
    }

    /// Makes it a sandbox's, and so one that outlives this process.
    pub(crate) fn assign(
        &mut self,
        sandbox: Id,
        generation: u64,
        kernel: machine::Kernel,
    ) -> Result<machine::Container> {
        let identity = machine::Container { id: self.id.clone(), sandbox, generation, kernel };
        self.record.identity = Some(identity.clone());
        let json = serde_json::to_vec(&self.record)?;
        fs::write(self.paths.bundle(&self.id).join(RECORD), json)?;
        Ok(identity)
    }

    /// Connects it again, in case the router did not outlive the last process.
    pub(crate) async fn replug(&self, network: &Network) -> Result<()> {
        network.plug(self.record.slot.0, self.network_namespace()?.as_fd()).await
    }

    pub(crate) async fn restrict(&self, network: &Network, outbound: Outbound) -> Result<()> {
        network.restrict(self.record.slot.0, outbound).await
    }

    fn network_namespace(&self) -> Result<File> {
        let namespace = File::open(format!("/proc/{}/ns/net", self.record.pid))?;
        ensure!(self.is_alive(), "the container has ended");
        Ok(namespace)
    }

    /// How many kills for memory an earlier process has told the server of.
    pub(crate) fn reported_kills(&self) -> u64 {
        let count = fs::read_to_string(self.paths.bundle(&self.id).join(KILLS));
        count.ok().and_then(|count| count.parse().ok()).unwrap_or(0)
    }

    pub(crate) fn note_reported_kills(&self, count: u64) {
        // It may have been removed meanwhile.
        _ = fs::write(self.paths.bundle(&self.id).join(KILLS), count.to_string());
    }

    pub(crate) fn is_alive(&self) -> bool {
        let pids = self.cgroup.processes().unwrap_or_default();
        pids.iter().any(|pid| pid.as_raw_pid() == self.record.pid)
    }

    pub(crate) async fn ended(&self) {
        _ = self.guest.readable().await;
    }

    /// The guest passes SIGTERM on to every process, and exits once none is left.
    pub(crate) async fn stop(&self) -> Result<()> {
        if pidfd_send_signal(&self.guest, Signal::TERM).is_ok() && self.cgroup.thaw().is_ok() {
            _ = timeout(GRACE, self.ended()).await;
        }
        self.kill().await
    }

    pub(crate) async fn kill(&self) -> Result<()> {
        remove_traces(&self.paths, &self.id).await?;
        self.record.slot.release(&self.paths, &self.id)
    }
}

/// Its mounts, namespaces and network link need no removing: they end with its last process.
async fn remove_traces(paths: &Paths, id: &Id) -> Result<()> {
    Cgroup::of(paths, id).remove().await?;
    paths::remove_if_present(&paths.sockets().guest(id))?;
    paths::remove_if_present(&paths.bundle(id))
}

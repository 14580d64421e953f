//! What happens on the host as root: volumes, namespaces, cgroups and the OCI runtime.
//!
//! Containers outlive this process. Their cgroups are outside ours, each holds its own mounts and
//! namespaces, and a record in the run folder lets the next process adopt them.

mod cgroup;
mod container;
mod fairness;
mod host;
mod logs;
mod paging;
mod paths;
mod platform;
mod pool;
mod pressure;
mod program;
mod readiness;
mod requirements;
mod sandboxes;
mod service;
mod slots;
mod stills;
mod stock;
mod swap;
mod volume;
pub mod worker;

use std::{path::PathBuf, sync::Arc};

use anyhow::{Context, Result};
use ipnet::IpNet;
use sablon_cache::Cache;
use tokio::net::UnixListener;

pub use paths::Paths;
pub use pressure::Floors;
pub use requirements::{Check, check_host};
pub use swap::Swap;

use crate::{container::Container, host::Host, sandboxes::Sandboxes};

pub struct Config {
    pub paths: Paths,
    pub cache_dir: PathBuf,
    /// The OCI runtime's program.
    pub runtime: PathBuf,
    pub egress_allow: Vec<IpNet>,
    pub swap: Swap,
    pub floors: Floors,
    /// The only account that may send requests.
    pub server: Account,
}

#[derive(Debug, Clone, Copy)]
pub struct Account {
    pub uid: u32,
    pub gid: u32,
}

pub struct Machine {
    sandboxes: Arc<Sandboxes>,
    listener: UnixListener,
    server: Account,
    floors: Floors,
}

impl Machine {
    /// Adopts the containers that an earlier process left, and clears away what it left half made.
    pub async fn open(config: Config) -> Result<Self> {
        let Config { server, swap, floors, .. } = config;
        config.paths.make_run_dir(server).context("cannot make the run folder")?;
        let listener = paths::listen(&config.paths.sockets().machine())?;
        listener.set_nonblocking(true)?;
        let (host, survivors) = Host::open(config).await?;
        let sandboxes = Sandboxes::adopt(host, swap, survivors).await?;
        Ok(Self { sandboxes, listener: UnixListener::from_std(listener)?, server, floors })
    }

    /// Serves until `shutdown`, and then leaves every sandbox as it is.
    pub async fn serve(self, shutdown: impl Future<Output = ()>) {
        tokio::select! {
            () = service::serve(&self.listener, self.server, &self.sandboxes) => {}
            () = pressure::watch(&self.sandboxes, self.floors) => {}
            () = fairness::keep(&self.sandboxes) => {}
            () = shutdown => {}
        }
        self.sandboxes.pool.keep_ready(None).await;
    }
}

/// Builds what the cache lacks, showing progress on standard error.
pub fn prepare(cache_dir: &std::path::Path) -> Result<()> {
    Cache::open(cache_dir)?.prepare()
}

/// Stops an instance's containers and undoes its changes to the host. It must not be serving.
/// Returns how many sandboxes were stopped.
pub async fn purge(paths: &Paths) -> Result<usize> {
    let survivors = Container::survivors(paths).await?;
    let count = survivors.len();
    let stops = survivors.into_iter().map(|container| async move { container.stop().await });
    for stopped in tokio::task::JoinSet::from_iter(stops).join_all().await {
        stopped?;
    }
    cgroup::Cgroup::parent(paths).remove().await?;
    volume::remove_drafts(paths)?;
    swap::remove(paths)?;
    paths::remove_if_present(&paths.reserve())?;
    sablon_network::purge(paths.instance(), paths.run_dir()).await?;
    paths::remove_if_present(paths.run_dir())?;
    Ok(count)
}

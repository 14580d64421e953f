//! The verbs that change what the machine holds for a sandbox, one at a time.

mod archives;
mod held;
mod watching;

use std::{collections::HashMap, sync::Arc};

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;
use sablon_protocol::{
    Id,
    api::Outbound,
    machine::{self, Event, Files, Start},
    step,
};
use tokio::sync::{Mutex as AsyncMutex, OwnedMutexGuard, mpsc};
use tokio_util::sync::CancellationToken;

use self::held::Held;
use crate::{
    Swap,
    container::Container,
    host::Host,
    paging::Pager,
    pool::{Pool, Spare},
    pressure::{free_disk, no_room},
    program::blocking,
    volume::{Draft, Volume},
};

pub(crate) struct Sandboxes {
    pub(crate) host: Arc<Host>,
    pub(crate) pool: Pool,
    pub(crate) pager: Pager,
    /// They wait here until the server listens.
    pub(crate) events: AsyncMutex<mpsc::UnboundedReceiver<Event>>,
    report: mpsc::UnboundedSender<Event>,
    held: Mutex<HashMap<Id, Arc<AsyncMutex<Held>>>>,
}

impl Sandboxes {
    pub(crate) async fn adopt(
        host: Arc<Host>,
        swap: Swap,
        survivors: Vec<Container>,
    ) -> Result<Arc<Self>> {
        let (report, events) = mpsc::unbounded_channel();
        let (pool, events) = (Pool::new(host.clone()), events.into());
        let pager = Pager::new(swap, host.paths.clone());
        let this = Arc::new(Self { host, pool, pager, events, report, held: Mutex::default() });
        for container in survivors {
            let identity = container.record.identity.clone().context("a record has no sandbox")?;
            let mut held = this.hold(&identity.sandbox).await;
            let volume = this.host.volumes.adopt(&identity.sandbox, container.record.volume_device);
            let borrowed = container.record.data.as_ref();
            held.borrowed = borrowed.and_then(|(of, it)| this.host.volumes.adopt(of, *it).ok());
            let plugged = container.replug(&this.host.network).await;
            // It is served all the same: its processes may be someone's work.
            if let Some(error) = plugged.as_ref().err().or(volume.as_ref().err()) {
                tracing::error!(sandbox = %identity.sandbox, "cannot adopt it whole: {error:#}");
            }
            let is_frozen = container.cgroup.is_frozen().unwrap_or(false);
            held.paging = is_frozen.then(|| this.pager.begin(container.cgroup.clone()));
            (held.container, held.volume) = (Some(this.watch(container, identity)), volume.ok());
        }
        Ok(this)
    }

    /// Each with whether it is frozen.
    pub(crate) async fn containers(&self) -> Vec<(machine::Container, bool)> {
        let all: Vec<_> = self.held.lock().values().cloned().collect();
        let mut containers = Vec::new();
        for held in all {
            let held = held.lock().await;
            let identity = held.container.as_ref().and_then(|it| it.record.identity.clone());
            containers.extend(identity.map(|it| (it, held.paging.is_some())));
        }
        containers
    }

    pub(crate) async fn start(
        &self,
        start: Start,
        cancel: &CancellationToken,
    ) -> Result<machine::Container> {
        let mut held = self.hold(&start.sandbox).await;
        held.retire().await?;
        let is_new = !self.host.volumes.exists(&start.sandbox)?;
        let spare = match start.files {
            Files::Empty if is_new => self.pool.take(&start.shape).await,
            _ => None,
        };
        let (host, sandbox) = (self.host.clone(), start.sandbox.clone());
        let (mut container, assigned) = match spare {
            Some(Spare { container, volume, draft }) => {
                held.volume = Some(volume);
                (container, blocking(move || host.volumes.assign(draft, &sandbox)).await)
            }
            None => {
                let (wanted, mounted) = (start.clone(), held.volume.take());
                let volume = blocking(move || provide_volume(&host, &wanted, mounted)).await?;
                let volume = held.volume.insert(volume).clone();
                let (host, lender) = (self.host.clone(), start.shape.fittings.data_of.clone());
                if let Some(lender) = lender {
                    held.borrowed = Some(blocking(move || host.volumes.mount(&lender)).await?);
                }
                step("start-volume-mounted")?;
                let data = held.borrowed.as_ref();
                (Container::launch(&self.host, &start.shape, &volume, data, cancel).await?, Ok(()))
            }
        };
        let assigned = assigned.and_then(|()| Ok(step("start-launched")?));
        match assigned
            .and_then(|()| container.assign(start.sandbox, start.generation, self.host.kernel()))
        {
            Ok(identity) => {
                held.container = Some(self.watch(container, identity.clone()));
                Ok(identity)
            }
            Err(error) => container.kill().await.and(Err(error)),
        }
    }

    pub(crate) async fn freeze(&self, sandbox: &Id) -> Result<()> {
        let mut held = self.hold(sandbox).await;
        let cgroup = held.living()?.cgroup.clone();
        cgroup.freeze().await?;
        held.paging.get_or_insert_with(|| self.pager.begin(cgroup));
        for volume in [held.volume.clone(), held.borrowed.clone()].into_iter().flatten() {
            // Nobody waits for this, so that a resume never does.
            let sync = move || volume.sync().inspect_err(|error| tracing::error!("{error:#}"));
            tokio::task::spawn_blocking(sync);
        }
        Ok(())
    }

    pub(crate) async fn thaw(&self, sandbox: &Id) -> Result<()> {
        let mut held = self.hold(sandbox).await;
        let ended = held.end_paging().await;
        let cgroup = &held.living()?.cgroup;
        // Whatever it was busy with, it has used nothing since.
        _ = cgroup.give_way(false);
        cgroup.thaw()?;
        ended
    }

    pub(crate) async fn restrict(&self, sandbox: &Id, outbound: Outbound) -> Result<()> {
        match self.hold(sandbox).await.living() {
            Ok(container) => container.restrict(&self.host.network, outbound).await,
            Err(_) => Ok(()),
        }
    }

    pub(crate) async fn copy_volume(&self, from: Id, to: Id) -> Result<()> {
        let (draft, host) = (self.draft_copy(from).await?, self.host.clone());
        blocking(move || {
            host.volumes.assign_synced(draft, &to)?;
            Ok(step("copy-assigned")?)
        })
        .await
    }

    pub(crate) async fn draft_copy(&self, of: Id) -> Result<Draft> {
        let (held, host) = (self.hold(&of).await, self.host.clone());
        blocking(move || {
            let _held = held;
            require_room_for_a_copy(&host, &of)?;
            host.volumes.copy(&of)
        })
        .await
    }

    pub(crate) async fn retire(&self, sandbox: &Id) -> Result<()> {
        self.hold(sandbox).await.retire().await
    }

    pub(crate) async fn stop(&self, sandbox: &Id) -> Result<()> {
        let mut held = self.hold(sandbox).await;
        held.retire().await?;
        let volumes = [held.volume.take(), held.borrowed.take()];
        blocking(move || volumes.iter().flatten().try_for_each(|volume| volume.sync())).await
    }

    pub(crate) async fn kill(&self, sandbox: &Id) -> Result<()> {
        self.hold(sandbox).await.kill().await
    }

    pub(crate) async fn erase(&self, sandbox: &Id) -> Result<()> {
        let mut held = self.hold(sandbox).await;
        held.kill().await?;
        step("erase-container-killed")?;
        let (host, sandbox) = (self.host.clone(), sandbox.clone());
        blocking(move || host.volumes.erase(&sandbox)).await
    }

    /// Ends the container on a volume that has errors, so that the next mount checks it.
    async fn unmount_if_damaged(&self, sandbox: &Id) -> Result<()> {
        let is_damaged = self.hold(sandbox).await.volume.as_ref().is_some_and(|it| it.has_errors());
        if is_damaged { self.stop(sandbox).await } else { Ok(()) }
    }

    /// Forgets a sandbox if nothing is held for it and nobody is waiting to change that.
    pub(crate) fn tidy(&self, sandbox: &Id) {
        let mut all = self.held.lock();
        let is_empty = |held: &Held| held.container.is_none() && held.volume.is_none();
        let is_idle = |held: &Arc<AsyncMutex<Held>>| {
            Arc::strong_count(held) == 1 && held.try_lock().is_ok_and(|held| is_empty(&held))
        };
        if all.get(sandbox).is_some_and(is_idle) {
            all.remove(sandbox);
        }
    }

    async fn hold(&self, sandbox: &Id) -> OwnedMutexGuard<Held> {
        let held = self.held.lock().entry(sandbox.clone()).or_default().clone();
        held.lock_owned().await
    }
}

fn provide_volume(host: &Host, start: &Start, mounted: Option<Arc<Volume>>) -> Result<Arc<Volume>> {
    let (volumes, sandbox, size_mb) = (&host.volumes, &start.sandbox, start.shape.limits.disk_mb);
    if !volumes.exists(sandbox)? {
        volumes.assign(volumes.first_draft(&start.files, size_mb)?, sandbox)?;
    }
    let has_size = volumes.has_size(sandbox, size_mb)?;
    // Mounting it anew checks it, if it has errors.
    let _kept_mounted = mounted.filter(|volume| has_size && !volume.has_errors());
    if !has_size {
        require_room_for_a_copy(host, sandbox)?;
        volumes.resize(sandbox, size_mb)?;
    }
    volumes.mount(sandbox)
}

fn require_room_for_a_copy(host: &Host, sandbox: &Id) -> Result<()> {
    let needed = host.volumes.allocated(sandbox) + host.disk_floor;
    ensure!(free_disk(host.paths.data_dir())? > needed, no_room());
    Ok(())
}

//! What the machine holds for each sandbox, and the verbs that change it, one at a time.

use std::{collections::HashMap, sync::Arc};

use anyhow::{Context, Result};
use parking_lot::Mutex;
use sablon_protocol::{
    Code, Id,
    machine::{self, Event, EventKind, Files, Start},
};
use tokio::sync::{Mutex as AsyncMutex, OwnedMutexGuard, mpsc};
use tokio_util::sync::CancellationToken;

use crate::{
    container::Container,
    host::Host,
    pool::{Pool, Spare},
    program::blocking,
    volume::Volume,
};

pub(crate) struct Sandboxes {
    pub(crate) host: Arc<Host>,
    pub(crate) pool: Pool,
    /// They wait here until the server listens.
    pub(crate) events: AsyncMutex<mpsc::UnboundedReceiver<Event>>,
    report: mpsc::UnboundedSender<Event>,
    held: Mutex<HashMap<Id, Arc<AsyncMutex<Held>>>>,
}

#[derive(Default)]
struct Held {
    container: Option<Arc<Container>>,
    volume: Option<Arc<Volume>>,
}

impl Sandboxes {
    pub(crate) async fn adopt(host: Arc<Host>, survivors: Vec<Container>) -> Result<Arc<Self>> {
        let (report, events) = mpsc::unbounded_channel();
        let (pool, events) = (Pool::new(host.clone()), events.into());
        let this = Arc::new(Self { host, pool, events, report, held: Mutex::default() });
        for container in survivors {
            let identity = container.record.identity.clone().context("a record has no sandbox")?;
            let mut held = this.hold(&identity.sandbox).await;
            let volume = this.host.volumes.adopt(&identity.sandbox, container.record.volume_device);
            let plugged = container.replug(&this.host.network).await;
            // It is served all the same: its processes may be someone's work.
            if let Some(error) = plugged.as_ref().err().or(volume.as_ref().err()) {
                tracing::error!(sandbox = %identity.sandbox, "cannot adopt it whole: {error:#}");
            }
            *held = Held { container: Some(this.watch(container, identity)), volume: volume.ok() };
        }
        Ok(this)
    }

    pub(crate) async fn containers(&self) -> Vec<machine::Container> {
        let all: Vec<_> = self.held.lock().values().cloned().collect();
        let mut containers = Vec::new();
        for held in all {
            let held = held.lock().await;
            containers.extend(held.container.as_ref().and_then(|it| it.record.identity.clone()));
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
                let wanted = start.clone();
                let volume = blocking(move || provide_volume(&host, &wanted, is_new)).await?;
                let volume = held.volume.insert(volume);
                (Container::launch(&self.host, &start.shape, volume, cancel).await?, Ok(()))
            }
        };
        match assigned.and_then(|()| container.assign(start.sandbox, start.generation)) {
            Ok(identity) => {
                held.container = Some(self.watch(container, identity.clone()));
                Ok(identity)
            }
            Err(error) => container.kill().await.and(Err(error)),
        }
    }

    pub(crate) async fn freeze(&self, sandbox: &Id) -> Result<()> {
        let held = self.hold(sandbox).await;
        held.living()?.cgroup.freeze().await?;
        if let Some(volume) = held.volume.clone() {
            // Nobody waits for this, so that a resume never does.
            let sync = move || volume.sync().inspect_err(|error| tracing::error!("{error:#}"));
            tokio::task::spawn_blocking(sync);
        }
        Ok(())
    }

    pub(crate) async fn thaw(&self, sandbox: &Id) -> Result<()> {
        Ok(self.hold(sandbox).await.living()?.cgroup.thaw()?)
    }

    pub(crate) async fn retire(&self, sandbox: &Id) -> Result<()> {
        self.hold(sandbox).await.retire().await
    }

    pub(crate) async fn stop(&self, sandbox: &Id) -> Result<()> {
        let mut held = self.hold(sandbox).await;
        held.retire().await?;
        let volume = held.volume.take();
        blocking(move || volume.map_or(Ok(()), |volume| volume.sync())).await
    }

    pub(crate) async fn erase(&self, sandbox: &Id) -> Result<()> {
        let mut held = self.hold(sandbox).await;
        if let Some(container) = &held.container {
            container.kill().await?;
        }
        let (host, sandbox, gone) =
            (self.host.clone(), sandbox.clone(), std::mem::take(&mut *held));
        blocking(move || {
            drop(gone);
            host.volumes.erase(&sandbox)
        })
        .await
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

    /// Reports the first thing to go wrong. The server knows whether it had asked for the end.
    fn watch(&self, container: Container, identity: machine::Container) -> Arc<Container> {
        let container = Arc::new(container);
        let (watched, report) = (container.clone(), self.report.clone());
        tokio::spawn(async move {
            let out_of_memory = tokio::select! {
                Ok(()) = watched.cgroup.kill_for_memory() => true,
                () = watched.ended() => watched.cgroup.has_killed_for_memory(),
            };
            let kind = if out_of_memory { EventKind::OutOfMemory } else { EventKind::Ended };
            _ = report.send(Event { container: identity, kind });
        });
        container
    }
}

impl Held {
    fn living(&self) -> Result<&Container> {
        let gone = "The sandbox stopped unexpectedly. Its files are intact. Restart it.";
        let container = self.container.as_deref().filter(|container| container.is_alive());
        Ok(container.ok_or_else(|| Code::UnexpectedStop.because(gone))?)
    }

    async fn retire(&mut self) -> Result<()> {
        if let Some(container) = &self.container {
            container.stop().await?;
        }
        self.container = None;
        Ok(())
    }
}

fn provide_volume(host: &Host, start: &Start, is_new: bool) -> Result<Arc<Volume>> {
    if is_new {
        let starter = match &start.files {
            Files::Empty => None,
            Files::Starter(name) => Some(name),
            Files::Volume => Err(Code::RestoreFailed.because(
                "The sandbox's volume is missing from the data folder. Put it back from a \
                 backup and start again, or use Delete to begin with no files.",
            ))?,
        };
        let draft = host.volumes.draft(starter, start.shape.limits.disk_mb)?;
        host.volumes.assign(draft, &start.sandbox)?;
    }
    host.volumes.mount(&start.sandbox)
}

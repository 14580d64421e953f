//! Seeing what containers use, and what befalls them.

use std::sync::Arc;

use sablon_protocol::{
    Id,
    machine::{self, Event, Gauges, Mishap},
};
use tokio::sync::Mutex as AsyncMutex;

use super::{Held, Sandboxes};
use crate::{cgroup::Cgroup, container::Container, volume::Volume};

impl Sandboxes {
    /// Waits for nothing: a sandbox that is changing shows only the size of its volume.
    pub(crate) fn measure(&self, sandbox: &Id) -> Gauges {
        let held = self.held.lock().get(sandbox).cloned().unwrap_or_default();
        let held = held.try_lock().ok();
        let volume = held.as_ref().and_then(|held| held.volume.as_deref());
        let space = volume.and_then(Volume::space);
        let cgroup = held.as_ref().and_then(|held| Some(&held.container.as_ref()?.cgroup));
        Gauges {
            cpu_micros: cgroup.map_or(0, Cgroup::cpu_micros),
            memory_bytes: cgroup.map_or(0, Cgroup::memory_bytes),
            cache_bytes: cgroup.map_or(0, Cgroup::cache_bytes),
            swap_bytes: cgroup.map_or(0, Cgroup::swap_bytes),
            disk_bytes: space
                .map_or_else(|| self.host.volumes.allocated(sandbox), |(used, _)| used),
            is_disk_damaged: volume.is_some_and(Volume::has_errors),
            disk_free_bytes: space.map(|(_, free)| free),
        }
    }

    /// The containers that can write at this moment.
    pub(crate) fn unfrozen(&self) -> Vec<(machine::Container, Cgroup)> {
        let if_unfrozen = |held: &Arc<AsyncMutex<Held>>| {
            let held = held.try_lock().ok().filter(|held| held.paging.is_none())?;
            let container = held.container.as_ref()?;
            Some((container.record.identity.clone()?, container.cgroup.clone()))
        };
        self.held.lock().values().filter_map(if_unfrozen).collect()
    }

    pub(crate) fn report(&self, event: Event) {
        _ = self.report.send(event);
    }

    /// Reports each kill for memory, and the end. The server knows whether it had asked for that.
    pub(super) fn watch(
        &self,
        container: Container,
        identity: machine::Container,
    ) -> Arc<Container> {
        let container = Arc::new(container);
        let (watched, report) = (container.clone(), self.report.clone());
        tokio::spawn(async move {
            let report = |mishap| _ = report.send(Event::Container(identity.clone(), mishap));
            let (mut kills, mut has_ended) = (watched.reported_kills(), false);
            while !has_ended {
                has_ended = tokio::select! {
                    Ok(()) = watched.cgroup.memory_kill_after(kills) => false,
                    () = watched.ended() => true,
                };
                if std::mem::replace(&mut kills, watched.cgroup.memory_kills()) < kills {
                    report(Mishap::OutOfMemory);
                    watched.note_reported_kills(kills);
                }
            }
            report(Mishap::Ended);
        });
        container
    }
}

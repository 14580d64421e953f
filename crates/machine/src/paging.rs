//! Paused sandboxes give their memory up to swap, a little after they are frozen.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use tokio::{
    sync::{Mutex, Notify},
    time::timeout,
};

use crate::{Paths, Swap, cgroup::Cgroup, pressure::meminfo, program::blocking};

/// Someone who comes straight back finds everything still in memory.
const DELAY: Duration = Duration::from_secs(10);

pub(crate) struct Pager(Arc<Queue>);

struct Queue {
    swap: Swap,
    paths: Paths,
    hurry: Notify,
    /// One sandbox at a time, so that the disk stays of use to the others.
    turn: Mutex<()>,
}

/// One pause's paging out, which goes on until it is done or ended.
pub(crate) struct Paging {
    /// Locked for each step.
    cgroup: Arc<Mutex<Option<Cgroup>>>,
    task: tokio::task::AbortHandle,
}

impl Pager {
    pub(crate) fn new(swap: Swap, paths: Paths) -> Self {
        Self(Arc::new(Queue { swap, paths, hurry: Notify::new(), turn: Mutex::new(()) }))
    }

    pub(crate) fn begin(&self, cgroup: Cgroup) -> Paging {
        let cgroup = Arc::new(Mutex::new(Some(cgroup)));
        let (queue, paged) = (self.0.clone(), cgroup.clone());
        let task = tokio::spawn(async move {
            if let Err(error) = page_out(queue, paged).await {
                tracing::warn!("a paused sandbox stays in memory: {error:#}");
            }
        });
        Paging { cgroup, task: task.abort_handle() }
    }

    /// Cuts every delay short, and says whether any sandbox has memory still to give.
    pub(crate) fn hurry(&self) -> bool {
        self.0.hurry.notify_waiters();
        Arc::strong_count(&self.0) > 1
    }

    /// While swap has room, paused sandboxes are not what the memory is short for.
    pub(crate) fn has_room(&self) -> bool {
        self.0.swap != Swap::Off && meminfo("SwapFree:") > meminfo("SwapTotal:") / 20
    }
}

impl Paging {
    pub(crate) async fn end(self) -> Result<()> {
        self.task.abort();
        let cgroup = self.cgroup.lock().await.take();
        Ok(cgroup.map_or(Ok(()), |cgroup| cgroup.end_paging_out())?)
    }
}

impl Drop for Paging {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn page_out(queue: Arc<Queue>, cgroup: Arc<Mutex<Option<Cgroup>>>) -> Result<()> {
    _ = timeout(DELAY, queue.hurry.notified()).await;
    let _turn = queue.turn.lock().await;
    let (swap, paths) = (queue.swap, queue.paths.clone());
    let mut has_more = blocking(move || swap.provide(&paths)).await?;
    while has_more {
        let cgroup = cgroup.clone().lock_owned().await;
        has_more =
            blocking(move || Ok(cgroup.as_ref().map_or(Ok(false), Cgroup::page_out_some)?)).await?;
    }
    Ok(())
}

//! A few containers that are ready before anyone asks, each around an empty volume.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use parking_lot::Mutex;
use sablon_protocol::machine::Shape;
use tokio::{sync::Notify, task::JoinHandle, time::sleep};
use tokio_util::sync::CancellationToken;

use crate::{
    container::Container,
    host::Host,
    program::blocking,
    volume::{Draft, Volume},
};

const SIZE: usize = 3;
/// Whoever took a container is about to use it, and gets the processors first.
const REFILL_DELAY: Duration = Duration::from_millis(25);
const LAUNCH_DEADLINE: Duration = Duration::from_mins(1);

pub(crate) struct Spare {
    pub(crate) container: Container,
    pub(crate) volume: Arc<Volume>,
    pub(crate) draft: Draft,
}

pub(crate) struct Pool {
    host: Arc<Host>,
    shelf: Arc<Shelf>,
    filler: tokio::sync::Mutex<Option<(CancellationToken, JoinHandle<()>)>>,
}

#[derive(Default)]
struct Shelf {
    spares: Mutex<Vec<(Shape, Spare)>>,
    taken: Notify,
}

impl Pool {
    pub(crate) fn new(host: Arc<Host>) -> Self {
        Self { host, shelf: Arc::default(), filler: None.into() }
    }

    /// Throws away what is ready, and from now on keeps containers of this shape, or none.
    pub(crate) async fn keep_ready(&self, shape: Option<Shape>) {
        let mut filler = self.filler.lock().await;
        if let Some((cancel, task)) = filler.take() {
            cancel.cancel();
            _ = task.await;
        }
        let stale = std::mem::take(&mut *self.shelf.spares.lock());
        for (_, spare) in stale {
            discard(spare).await;
        }
        *filler = shape.map(|shape| {
            let cancel = CancellationToken::new();
            let fill = fill(self.host.clone(), self.shelf.clone(), shape, cancel.clone());
            (cancel, tokio::spawn(fill))
        });
    }

    pub(crate) async fn take(&self, shape: &Shape) -> Option<Spare> {
        loop {
            let (_, spare) = self.shelf.spares.lock().pop_if(|(ready, _)| ready == shape)?;
            self.shelf.taken.notify_one();
            if spare.container.is_alive() {
                return Some(spare);
            }
            discard(spare).await;
        }
    }
}

async fn fill(host: Arc<Host>, shelf: Arc<Shelf>, shape: Shape, cancel: CancellationToken) {
    while !cancel.is_cancelled() {
        if shelf.spares.lock().len() >= SIZE {
            cancel.run_until_cancelled(shelf.taken.notified()).await;
            cancel.run_until_cancelled(sleep(REFILL_DELAY)).await;
            continue;
        }
        match make(&host, &shape, cancel.child_token()).await {
            Ok(spare) => shelf.spares.lock().push((shape.clone(), spare)),
            Err(_) if cancel.is_cancelled() => {}
            Err(error) => {
                tracing::error!("cannot make a container: {error:#}");
                cancel.run_until_cancelled(sleep(LAUNCH_DEADLINE)).await;
            }
        }
    }
}

async fn make(host: &Arc<Host>, shape: &Shape, cancel: CancellationToken) -> Result<Spare> {
    let (maker, size_mb) = (host.clone(), shape.limits.disk_mb);
    let (volume, draft) = blocking(move || maker.volumes.empty_draft(size_mb)).await?;
    let give_up = async {
        sleep(LAUNCH_DEADLINE).await;
        cancel.cancel();
        std::future::pending().await
    };
    let container = tokio::select! {
        launched = Container::launch(host, shape, &volume, None, &cancel) => launched?,
        never = give_up => never,
    };
    Ok(Spare { container, volume, draft })
}

async fn discard(spare: Spare) {
    if let Err(error) = spare.container.kill().await {
        tracing::error!("cannot remove a spare container: {error:#}");
    }
}

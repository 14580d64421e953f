//! The machine's socket: one request on each connection, from the server or from root.

use std::{io, pin::pin, sync::Arc, time::Duration};

use sablon_protocol::{
    Code, Error, Id,
    machine::{Files, LogRange, Request},
    wire::{Connection, Writer},
};
use serde::Serialize;
use tokio::{net::UnixListener, time::sleep};
use tokio_util::sync::CancellationToken;

use crate::{
    Account, logs,
    program::{blocking, release},
    sandboxes::Sandboxes,
    worker::Task,
};

pub(crate) async fn serve(listener: &UnixListener, server: Account, sandboxes: &Arc<Sandboxes>) {
    let may_ask = |uid| uid == server.uid || uid == 0;
    loop {
        match listener.accept().await {
            Ok((stream, _)) if stream.peer_cred().is_ok_and(|peer| may_ask(peer.uid())) => {
                tokio::spawn(answer(sandboxes.clone(), Connection::new(stream)));
            }
            Ok(_) => tracing::warn!("refused a connection that was not the server's"),
            Err(error) => {
                tracing::error!("cannot accept a connection: {error}");
                sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

async fn answer(sandboxes: Arc<Sandboxes>, connection: Connection) -> io::Result<()> {
    let Connection { mut reader, mut writer } = connection;
    let (host, to) = (sandboxes.host.clone(), &mut writer);
    match reader.message().await? {
        Request::Catalog => reply(to, Ok(host.cache.catalog())).await,
        Request::Kernel => reply(to, Ok(host.kernel())).await,
        Request::Watch => {
            let mut events = sandboxes.events.lock().await;
            reply(to, Ok(sandboxes.containers().await)).await?;
            while let Some(event) = events.recv().await {
                to.message(&event).await?;
            }
            Ok(())
        }
        Request::KeepReady(shape) => {
            sandboxes.pool.keep_ready(Some(shape)).await;
            reply(to, Ok(())).await
        }
        Request::Start(start) => {
            let image = start.shape.image.clone();
            host.claim(&image);
            // It is told to give up, never dropped, so that it clears up after itself.
            let cancel = CancellationToken::new();
            let mut starting = pin!(sandboxes.start(start, &cancel));
            let started = tokio::select! {
                biased;
                started = &mut starting => started,
                _ = reader.frame() => {
                    cancel.cancel();
                    starting.await
                }
            };
            if let Ok(container) = &started {
                host.note_image(&container.id, &image);
            }
            reply(to, started).await
        }
        Request::Freeze { sandbox } => reply(to, sandboxes.freeze(&sandbox).await).await,
        Request::Thaw { sandbox } => reply(to, sandboxes.thaw(&sandbox).await).await,
        Request::Retire { sandbox } => reply(to, sandboxes.retire(&sandbox).await).await,
        Request::Stop { sandbox } => {
            let stopped = sandboxes.stop(&sandbox).await;
            sandboxes.tidy(&sandbox);
            reply(to, stopped).await
        }
        Request::Kill { sandbox } => {
            let killed = sandboxes.kill(&sandbox).await;
            sandboxes.tidy(&sandbox);
            reply(to, killed).await
        }
        Request::Erase { sandbox } => {
            let erased = sandboxes.erase(&sandbox).await;
            sandboxes.tidy(&sandbox);
            reply(to, erased).await
        }
        Request::CopyVolume { from, to: copy } => {
            let copied = sandboxes.copy_volume(from.clone(), copy).await;
            sandboxes.tidy(&from);
            reply(to, copied).await
        }
        Request::LendCopy { sandbox } => {
            let copy = sandboxes.draft_copy(sandbox.clone()).await;
            sandboxes.tidy(&sandbox);
            match copy {
                Ok(copy) => {
                    reply(to, Ok(copy.name())).await?;
                    _ = reader.frame().await;
                    release(copy).await;
                    Ok(())
                }
                Err(error) => reply::<()>(to, Err(error)).await,
            }
        }
        Request::Restrict { sandbox, outbound } => {
            let restricted = sandboxes.restrict(&sandbox, outbound).await;
            sandboxes.tidy(&sandbox);
            reply(to, restricted).await
        }
        Request::ReadLog { sandbox, service, offset } => {
            let read = blocking(move || match host.volumes.exists(&sandbox)? {
                true => logs::read(&*host.volumes.mount(&sandbox)?, &service, offset),
                false => Ok((LogRange::default(), Vec::new())),
            });
            match read.await {
                Ok((range, text)) => {
                    reply(to, Ok(range)).await?;
                    to.data(&text).await?;
                    to.end_body().await
                }
                Err(error) => reply::<()>(to, Err(error)).await,
            }
        }
        Request::Measure { sandboxes: ids } => {
            reply(to, Ok(ids.iter().map(|id| sandboxes.measure(id)).collect::<Vec<_>>())).await
        }
        Request::Pack { sandbox, files, disk_mb, keep } => {
            work_on(&sandboxes, sandbox, files, disk_mb, Task::Pack { keep }, to).await
        }
        Request::Code { sandbox, files, disk_mb, keep, job } => {
            let task = Task::Code { job, keep, is_archived: files == Files::Archive };
            work_on(&sandboxes, sandbox, files, disk_mb, task, to).await
        }
        Request::Unpack { sandbox, disk_mb, reading, sets_volume_aside } => {
            let unpacked = sandboxes.unpack(sandbox, disk_mb, reading, sets_volume_aside, to).await;
            if unpacked.is_err() { reply(to, unpacked).await } else { Ok(()) }
        }
        Request::HasImage { image, shelf } => {
            shelf.is_none().then(|| host.claim(&image));
            reply(to, host.images(shelf.as_ref()).image(&image).map(|image| image.is_some())).await
        }
        Request::ImportImage { image, shelf, env, layers } => {
            let images = host.images(shelf.as_ref());
            let imported = images.import(&image, env, layers, &mut reader).await;
            // Its grace counts from the end of a long pull.
            shelf.is_none().then(|| host.claim(&image));
            to.message(&imported).await
        }
        Request::ClearCache { needed, grace } => {
            reply(to, sandboxes.clear_cache(needed, grace).await).await
        }
        Request::KeepOnShelf { shelf, images } => {
            reply(to, blocking(move || host.images(Some(&shelf)).keep_only(&images)).await).await
        }
    }
}

async fn work_on(
    sandboxes: &Sandboxes,
    sandbox: Id,
    files: Files,
    disk_mb: u32,
    task: Task,
    to: &mut Writer,
) -> io::Result<()> {
    let worked = sandboxes.work_on(sandbox.clone(), files, disk_mb, task, to).await;
    sandboxes.tidy(&sandbox);
    if worked.is_err() { reply(to, worked).await } else { Ok(()) }
}

/// An error that was written for users reaches them. Any other goes to the operator's log.
async fn reply<T: Serialize>(to: &mut Writer, outcome: anyhow::Result<T>) -> io::Result<()> {
    let outcome = outcome.map_err(|error| {
        error.downcast::<Error>().unwrap_or_else(|cause| {
            tracing::error!("{cause:#}");
            Code::MachineUnavailable.because(
                "The machine could not do this. The files are intact. Its operator will find the \
                 cause in Sablon's log, or with `sablon doctor`.",
            )
        })
    });
    to.message(&outcome).await
}

//! The workspace's files. The guest does the work, so no path of a user's meets the host.

use std::{
    path::{Component, Path},
    time::Duration,
};

use async_stream::{stream, try_stream};
use bytes::Bytes;
use futures::{Stream, TryStreamExt};
use sablon_lifecycle::Request::{Look, Work};
use sablon_protocol::{
    Code, Result,
    api::{Change, ChangeKind, Entry, Listing, Matches, Move, Precondition, Search},
    guest::Request,
};
use serde::de::DeserializeOwned;

use crate::{
    Guest, Sandbox,
    exchange::Exchange,
    guest::{PATIENCE, Silence, within},
};

/// Syncing a large file takes longer than anything else that a guest is waited for.
const SYNC_PATIENCE: Duration = Duration::from_mins(10);

impl Sandbox {
    pub async fn read_file(
        &self,
        path: String,
    ) -> Result<(Entry, impl Stream<Item = Result<Bytes>> + use<>)> {
        check_path(&path)?;
        self.download(Request::ReadFile { path }).await
    }

    pub(crate) async fn download<T: DeserializeOwned>(
        &self,
        request: Request,
    ) -> Result<(T, impl Stream<Item = Result<Bytes>> + use<T>)> {
        let Exchange { reply, connection, guest, hold } = self.exchange(Look, request).await?;
        let sandbox = self.clone();
        let body = try_stream! {
            let (mut connection, _hold) = (connection, hold);
            while let Some(chunk) =
                sandbox.follow_up(&guest, PATIENCE, connection.reader.chunk()).await?
            {
                yield chunk;
            }
        };
        Ok((reply, body))
    }

    /// Replaces the file once the whole body has come, and leaves it as it was otherwise.
    pub async fn write_file(
        &self,
        path: String,
        only_if: Precondition,
        announced_size: u64,
        body: impl Stream<Item = Result<Bytes>> + Unpin,
    ) -> Result<Entry> {
        check_path(&path)?;
        self.upload(Request::WriteFile { path, only_if }, announced_size, body).await
    }

    pub(crate) async fn upload<T: DeserializeOwned>(
        &self,
        request: Request,
        announced_size: u64,
        mut body: impl Stream<Item = Result<Bytes>> + Unpin,
    ) -> Result<T> {
        let disk_mb = self.record().spec.limits.disk_mb;
        if announced_size >> 20 >= disk_mb.into() {
            let huge = format!("The file is larger than the project's disk of {disk_mb} MB.");
            return Err(Code::TooLarge.because(huge));
        }
        let Exchange { reply: (), mut connection, guest, hold: _hold } =
            self.exchange(Work, request).await?;
        let (reader, writer) = (&mut connection.reader, &mut connection.writer);
        let sent = loop {
            let sending = match body.try_next().await? {
                Some(chunk) => self.keeping_awake(within(PATIENCE, writer.data(&chunk))).await?,
                None => break self.keeping_awake(within(PATIENCE, writer.end_body())).await?,
            };
            if sending.is_err() {
                break sending;
            }
        };
        match sent {
            Err(Silence::TimedOut) => Err(Silence::TimedOut.into()),
            // A guest that has to give up, on a full disk, says why before it hangs up.
            _ => self.follow_up(&guest, SYNC_PATIENCE, reader.message()).await?,
        }
    }

    pub async fn list_folder(&self, path: String, after: String) -> Result<Listing> {
        check_path(&path)?;
        self.ask_guest(Look, Request::List { path, after }).await
    }

    pub async fn move_file(&self, request: Move) -> Result<()> {
        check_path(&request.from).and(check_path(&request.to))?;
        self.ask_guest(Work, Request::Move(request)).await
    }

    pub async fn remove_file(&self, path: String) -> Result<()> {
        check_path(&path)?;
        self.ask_guest(Work, Request::Remove { path }).await
    }

    pub async fn search(&self, search: Search) -> Result<Matches> {
        check_path(&search.path)?;
        self.ask_guest(Look, Request::Search(search)).await
    }

    /// The changes under a folder, until the container ends. Watching is not activity: in a sandbox
    /// that does not run, it begins with an overflow once something else has started it.
    pub async fn watch(&self, path: String) -> Result<impl Stream<Item = Change> + use<>> {
        check_path(&path)?;
        let (sandbox, watch) = (self.clone(), Request::Watch { path: path.clone() });
        let begin = async move |guest: Guest| {
            let (reply, connection) = guest.call::<()>(&watch, PATIENCE).await?;
            reply.map(|()| connection)
        };
        let mut connection = None;
        if let Some(guest) = self.running_guest() {
            connection = Some(begin(guest).await?);
        }
        Ok(stream! {
            if connection.is_none() && let Some(guest) = sandbox.guest_if_awake(Duration::MAX).await {
                connection = begin(guest).await.ok();
                yield Change { kind: ChangeKind::Overflow, path };
            }
            let Some(mut connection) = connection else { return };
            while let Ok(change) = connection.reader.message().await {
                yield change;
            }
        })
    }
}

/// Refuses what plainly leaves the workspace, so that a bad request starts no sandbox.
/// The guest, which can follow links, has the last word.
pub(crate) fn check_path(path: &str) -> Result<()> {
    let descend = |depth: usize, component| match component {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        Component::RootDir | Component::Prefix(_) => None,
    };
    Path::new(path).components().try_fold(0, descend).map(drop).ok_or_else(|| {
        Code::PathOutsideWorkspace.because(format!(
            "{path:.200?} is outside the workspace. Paths are relative to /workspace."
        ))
    })
}

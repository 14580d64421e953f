//! Reads that wake nothing and are not activity: lists, and an open tab following the files.

use std::time::Duration;

use bytes::Bytes;
use futures::{Stream, stream};
use sablon_protocol::{
    Code, Result,
    api::{Entry, Listing},
    guest::Request,
    wire::Connection,
};
use serde::de::DeserializeOwned;

use crate::{
    Sandbox,
    files::check_path,
    guest::{PATIENCE, within},
};

const GLANCE: Duration = Duration::from_secs(5);

impl Sandbox {
    pub async fn peek_at_file(
        &self,
        path: String,
    ) -> Result<(Entry, impl Stream<Item = Result<Bytes>> + use<>)> {
        check_path(&path)?;
        let (entry, connection) = self.peek(Request::ReadFile { path }).await?;
        let body = stream::try_unfold(connection, async |mut connection| {
            let chunk = within(PATIENCE, connection.reader.chunk()).await?;
            Ok(chunk.map(|chunk| (chunk, connection)))
        });
        Ok((entry, body))
    }

    pub async fn peek_at_folder(&self, path: String, after: String) -> Result<Listing> {
        check_path(&path)?;
        Ok(self.peek(Request::List { path, after }).await?.0)
    }

    /// Nothing, unless the sandbox runs.
    pub(crate) async fn glance<T: DeserializeOwned>(&self, request: Request) -> Result<Option<T>> {
        Ok(self.ask_if_running(request, GLANCE).await?.map(|(reply, _)| reply))
    }

    async fn peek<T: DeserializeOwned>(&self, request: Request) -> Result<(T, Connection)> {
        let answer = self.ask_if_running(request, PATIENCE).await?;
        answer.ok_or_else(|| Code::Conflict.because("The sandbox is not running."))
    }

    async fn ask_if_running<T: DeserializeOwned>(
        &self,
        request: Request,
        patience: Duration,
    ) -> Result<Option<(T, Connection)>> {
        let Some(guest) = self.running_guest() else { return Ok(None) };
        let mut snapshots = self.snapshots.clone();
        let (reply, connection) = tokio::select! {
            answer = guest.call(&request, patience) => answer?,
            _ = snapshots.wait_for(|now| now.ready_guest().is_none()) => return Ok(None),
        };
        Ok(Some((reply?, connection)))
    }
}

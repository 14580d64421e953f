//! Reads that wake nothing and are not activity, with which an open tab follows the files.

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

    async fn peek<T: DeserializeOwned>(&self, request: Request) -> Result<(T, Connection)> {
        let not_running = || Code::Conflict.because("The sandbox is not running.");
        let guest = self.snapshots.borrow().ready_guest().ok_or_else(not_running)?;
        let mut snapshots = self.snapshots.clone();
        let (reply, connection) = tokio::select! {
            answer = guest.call(&request, PATIENCE) => answer?,
            _ = snapshots.wait_for(|now| now.ready_guest().is_none()) => return Err(not_running()),
        };
        Ok((reply?, connection))
    }
}

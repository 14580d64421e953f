//! Files anywhere in the container. As with the workspace's, the guest does the work.

use bytes::Bytes;
use futures::Stream;
use sablon_lifecycle::Request::{Look, Work};
use sablon_protocol::{
    Result,
    anywhere::{Attributes, Details, Event, FileAction, Location, Watch},
    guest::Request::Anywhere,
    wire::Connection,
};

use crate::Sandbox;

/// Watching is not activity. Events wait in the guest until they are asked for.
pub struct Watcher(Connection);

impl Watcher {
    /// Nothing once the folder or the container is gone. Safe to cancel.
    pub async fn next(&mut self) -> Option<Event> {
        self.0.reader.message().await.ok()
    }
}

impl Sandbox {
    pub async fn read_at(&self, at: Location) -> Result<impl Stream<Item = Result<Bytes>> + use<>> {
        Ok(self.download::<()>(Anywhere(at, FileAction::Read)).await?.1)
    }

    /// A body that is cut short leaves what was there.
    pub async fn write_at(
        &self,
        at: Location,
        attributes: Attributes,
        announced_size: u64,
        body: impl Stream<Item = Result<Bytes>> + Unpin,
    ) -> Result<Details> {
        self.upload(Anywhere(at, FileAction::Write(attributes)), announced_size, body).await
    }

    pub async fn describe_at(&self, at: Location) -> Result<Details> {
        self.ask_guest(Look, Anywhere(at, FileAction::Describe)).await
    }

    pub async fn list_at(&self, at: Location, depth: u32) -> Result<Vec<Details>> {
        self.ask_guest(Look, Anywhere(at, FileAction::List { depth })).await
    }

    pub async fn make_folder_at(&self, at: Location) -> Result<Details> {
        self.ask_guest(Work, Anywhere(at, FileAction::MakeFolder)).await
    }

    pub async fn move_at(&self, at: Location, to: String) -> Result<Details> {
        self.ask_guest(Work, Anywhere(at, FileAction::Move { to })).await
    }

    pub async fn remove_at(&self, at: Location) -> Result<()> {
        self.ask_guest(Work, Anywhere(at, FileAction::Remove)).await
    }

    pub async fn watch_at(&self, at: Location, watch: Watch) -> Result<Watcher> {
        let begun = self.exchange::<()>(Look, Anywhere(at, FileAction::Watch(watch))).await?;
        Ok(Watcher(begun.connection))
    }
}

//! Archives. The last good copy is never lost, because the order is always the same: write, sync,
//! read back, record, and only then delete.

mod restore;
mod seed;
mod shelf;
mod write;

use bytes::Bytes;
use futures::{Stream, StreamExt};
use sablon_protocol::{Result, api::Operation, archive::Progress};

pub use self::seed::Seed;
pub(crate) use self::{
    restore::{Rescue, restore},
    shelf::Shelf,
    write::{Written, clear, write},
};
use crate::{Sandbox, worker::Worker};

/// How far an operation has come. It is not stored, since it changes ten times a second.
#[derive(Clone, Copy, Default)]
pub(crate) struct Advance(Option<(Operation, Progress)>);

impl Advance {
    pub(crate) fn of(self, operation: Operation) -> Option<Progress> {
        self.0.filter(|(of, _)| *of == operation).map(|(_, progress)| progress)
    }
}

impl Sandbox {
    /// Every file, as an archive holds them, in any state. This starts nothing.
    pub async fn download_all(&self) -> Result<impl Stream<Item = Result<Bytes>> + use<>> {
        let lane = self.context.downloads.take(&self.record().owner).await;
        Ok(self.zip_of_all().await?.inspect(move |_| _ = &lane))
    }

    /// The same, for a reader that is not a client's, and so waits behind none.
    pub async fn zip_of_all(&self) -> Result<impl Stream<Item = Result<Bytes>> + use<>> {
        self.require_unconfined()?;
        let (hold, record) = (self.in_use(), self.record());
        let zip = match record.current_archive() {
            Some(archive) => self.context.shelf.stream(&self.id, &archive.id).await?.boxed(),
            None => Worker::packing(self).await?.zip().await?.boxed(),
        };
        Ok(zip.inspect(move |_| _ = &hold))
    }

    fn advance(&self, operation: Operation, progress: Progress) {
        self.live.progress.send_replace(Advance(Some((operation, progress))));
    }
}

//! Copies of a whole volume, for snapshots and forks. They hold files, and no processes.

use sablon_lifecycle::Request::Work;
use sablon_protocol::{
    Id, Result,
    api::{Cause, State},
    machine::{Files, Request},
};
use sablon_store::SandboxRecord;

use crate::{Sandbox, Sandboxes};

impl Sandbox {
    /// The id under which its volume can be copied. One that has none is started, to get one.
    pub async fn volume(&self) -> Result<Id> {
        self.require_unconfined()?;
        if self.record().storage.files != Files::Volume {
            self.request(Work, Cause::File).await?;
        }
        Ok(self.id.clone())
    }
}

impl Sandboxes {
    pub async fn copy_volume(&self, from: Id, to: Id) -> Result<()> {
        self.context.store.note_copy(&to).await?;
        let copied = self.context.machine.ask(Request::CopyVolume { from, to: to.clone() }).await;
        if copied.is_err() {
            _ = self.erase_copy(to).await;
        }
        copied
    }

    /// Gives a copy to a sandbox that is not stored yet.
    pub async fn fill_draft(&self, draft: &mut SandboxRecord, from: Id) -> Result<()> {
        self.copy_volume(from, draft.id.clone()).await?;
        (draft.storage.files, draft.latest.status) = (Files::Volume, State::Off.into());
        Ok(())
    }

    /// For a copy that is no stored sandbox's.
    pub async fn erase_copy(&self, copy: Id) -> Result<()> {
        self.context.machine.ask::<()>(Request::Erase { sandbox: copy.clone() }).await?;
        self.context.store.forget_copy(&copy).await
    }

    /// For start-up, when none is being made. One that resists is tried again at the next.
    pub(crate) async fn erase_stranded_copies(&self) -> Result<()> {
        for copy in self.context.store.stranded_copies().await? {
            _ = self.erase_copy(copy).await;
        }
        Ok(())
    }
}

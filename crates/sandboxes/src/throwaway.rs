//! Sandboxes that are no project's own, and those among them that last as long as one job.

use std::ops::Deref;

use futures::future::join_all;
use sablon_lifecycle::{Quota, Retention, Spec};
use sablon_protocol::{
    Id, Result,
    api::{OutOfMemory, Purpose},
    machine::Files,
};

use crate::{Sandbox, Sandboxes};

/// It is never paused or archived. It is removed when this is dropped, or else at the next start-up.
pub struct Throwaway {
    sandbox: Sandbox,
    remover: Option<Sandboxes>,
}

impl Sandboxes {
    /// A sandbox that has never run, whose time is billed to `project` under `purpose`. Whoever
    /// asks for it is to remove it.
    pub async fn add(
        &self,
        owner: &Id,
        project: &Id,
        purpose: Purpose,
        spec: Spec,
        files: Files,
    ) -> Result<Sandbox> {
        let record = self.draft(owner.clone(), spec, files);
        self.context.store.add_sandbox(&record, project, purpose).await?;
        self.get(&record.id).await
    }

    /// As [`Self::add`], for one job. It starts at its first command, in a place for jobs.
    pub async fn throwaway(
        &self,
        owner: &Id,
        project: &Id,
        purpose: Purpose,
        spec: Spec,
        files: Files,
    ) -> Result<Throwaway> {
        let spec = Spec {
            stays_awake: true,
            retention: Retention::Discard,
            quota: Quota::Jobs,
            on_out_of_memory: OutOfMemory::KillProcess,
            ..spec
        };
        let sandbox = self.add(owner, project, purpose, spec, files).await?;
        Ok(Throwaway { sandbox, remover: Some(self.clone()) })
    }

    /// For start-up, when no job is left. One that resists is tried again at the next.
    pub(crate) async fn remove_throwaways(&self) {
        let mut all: Vec<_> = self.owned.read().await.values().map(Sandbox::record).collect();
        all.retain(|record| record.spec.retention == Retention::Discard);
        join_all(all.iter().map(|record| self.discard(&record.id))).await;
    }

    /// As [`Self::remove`], where nobody could act on a failure.
    pub async fn discard(&self, id: &Id) {
        if let Err(error) = self.remove(id).await {
            tracing::error!(sandbox = %id, "cannot remove a sandbox that is done with: {error}");
        }
    }
}

impl Throwaway {
    /// Returns once its container and its files are gone.
    pub async fn remove(mut self) -> Result<()> {
        match self.remover.take() {
            Some(sandboxes) => sandboxes.remove(&self.sandbox.id).await,
            None => Ok(()),
        }
    }
}

impl Deref for Throwaway {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Drop for Throwaway {
    fn drop(&mut self) {
        if let Some(sandboxes) = self.remover.take() {
            let id = self.sandbox.id.clone();
            tokio::spawn(async move { sandboxes.discard(&id).await });
        }
    }
}

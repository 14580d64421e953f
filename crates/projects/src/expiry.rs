//! Removes the projects whose lifetime says so.

use sablon_protocol::{Id, Result};

use crate::{Project, Projects};

impl Projects {
    /// For as long as the server runs.
    pub async fn remove_as_they_expire(self) {
        while let Some(sandbox) = self.sandboxes.next_expired().await {
            // One that fails comes up again.
            tokio::spawn(self.clone().expire(sandbox));
        }
    }

    /// For a caller who needs no confirmation.
    pub async fn discard(&self, project: Project) -> Result<()> {
        let name = project.record.name.clone();
        self.remove(project, Some(&name)).await
    }

    async fn expire(self, sandbox: Id) -> Result<()> {
        let Some(record) = self.store.project_of_sandbox(&sandbox).await? else { return Ok(()) };
        let project = self.open(record).await?;
        if project.sandbox.has_expired() { self.discard(project).await } else { Ok(()) }
    }
}

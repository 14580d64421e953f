//! The projects of the DevOps agent.

use sablon_accounts::Caller;
use sablon_protocol::{
    Result,
    api::{Job, NewProject, OutOfMemory, ProjectKind},
};
use sablon_sandboxes::Retention;
use sablon_store::ProjectRecord;

use crate::{Project, Projects};

impl Projects {
    pub async fn create_for_job(
        &self,
        caller: &Caller,
        new: NewProject,
        job: Job,
    ) -> Result<Project> {
        let mut record = self.draft(caller, new, None).await?;
        (record.kind, record.job) = (ProjectKind::Devops, Some(job));
        let spec = &mut record.sandbox.spec;
        // A failure's message names the command, which may quote the code, and is kept.
        (spec.retention, spec.on_out_of_memory) = (Retention::Confine, OutOfMemory::KillProcess);
        self.store.add_project(&record).await?;
        self.open(record).await
    }

    pub async fn with_unfinished_jobs(&self) -> Result<Vec<Project>> {
        let mut projects = Vec::new();
        for record in self.store.projects_with_unfinished_jobs().await? {
            projects.push(self.open(record).await?);
        }
        Ok(projects)
    }

    pub(crate) async fn open(&self, record: ProjectRecord) -> Result<Project> {
        Ok(Project { sandbox: self.sandboxes.get(&record.sandbox.id).await?, record })
    }
}

//! For a door that has a kind of project to itself.

use sablon_accounts::Caller;
use sablon_protocol::{Id, Result, api::ProjectKind};
use sablon_store::ProjectRecord;

use crate::{Project, Projects};

impl Projects {
    /// The oldest first. This gives no sandbox an owner.
    pub async fn of_kind(&self, caller: &Caller, kind: ProjectKind) -> Result<Vec<ProjectRecord>> {
        self.store.projects_of_kind(caller.owner(), kind).await
    }

    /// Of every owner, for a door that has checked access in its own way.
    pub async fn ids_of_kind(&self, kind: ProjectKind) -> Result<Vec<Id>> {
        self.store.project_ids(kind).await
    }
}

impl Project {
    /// With its sandbox as it is now.
    pub fn current_record(&self) -> ProjectRecord {
        ProjectRecord { sandbox: (*self.sandbox.record()).clone(), ..self.record.clone() }
    }
}

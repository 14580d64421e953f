//! For a door that has a kind of project to itself.

use sablon_accounts::{Caller, Pass};
use sablon_protocol::{Id, Result, api::ProjectKind};
use sablon_store::ProjectRecord;

use crate::{Project, Projects};

impl Projects {
    /// The oldest first. This gives no sandbox an owner.
    pub async fn of_kind(&self, caller: &Caller, kind: ProjectKind) -> Result<Vec<ProjectRecord>> {
        self.store.projects_of_kind(caller.owner(), kind).await
    }

    /// Every team's E2B sandboxes, or only one, each with every key that could have opened it.
    pub async fn e2b_passes(&self, only: Option<&Id>) -> Result<Vec<(Id, Pass)>> {
        let all = self.store.e2b_projects_with_keys(only).await?.into_iter();
        Ok(all.map(|[project, team, credential]| (project, Pass { credential, team })).collect())
    }
}

impl Project {
    /// With its sandbox as it is now.
    pub fn current_record(&self) -> ProjectRecord {
        ProjectRecord { sandbox: (*self.sandbox.record()).clone(), ..self.record.clone() }
    }
}

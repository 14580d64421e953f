//! A project made from files that exist: a zip's, or another project's. Until they are all in, there
//! is no project, so one that is refused leaves nothing behind.

use bytes::Bytes;
use futures::Stream;
use sablon_accounts::Caller;
use sablon_protocol::{
    Code, Error, Id, Result,
    api::{self, Duplicate, NewProject, NewService},
    machine::Files,
};
use sablon_sandboxes::Seed;
use sablon_store::ProjectRecord;

use crate::{
    Project, Projects, checks, create::dev_service, project::describe, templates::inherited,
    versions::one_line,
};

impl Projects {
    /// Its install command and dev server are worked out from the files.
    pub async fn import(
        &self,
        caller: &Caller,
        new: NewProject,
        zip: impl Stream<Item = Result<Bytes>> + Unpin,
    ) -> Result<api::Project> {
        let mut draft = self.draft_to_fill(caller, new).await?;
        let _lane = self.sandboxes.room_to_fill(&draft.sandbox).await?;
        let seed = self.sandboxes.seed_from_zip(&mut draft.sandbox, zip).await?;
        self.add_imported(draft, seed).await
    }

    /// With its files, data, versions, settings, variables and services. The original is not started.
    pub async fn duplicate(
        &self,
        caller: &Caller,
        original: &Project,
        Duplicate { name }: Duplicate,
    ) -> Result<api::Project> {
        let name = match name {
            Some(name) => name,
            None => self.name_for_copy(caller, &original.record.name).await?,
        };
        checks::name(&name)?;
        self.require_free(caller, &name).await?;
        let spec = inherited(&original.sandbox.record().spec);
        // An archive would leave out most of its files.
        if spec.fittings.keeps_layer {
            let (fork, labels) = (Some(original.id().to_string()), original.record.labels.clone());
            let new = NewProject { name, fork, labels, ..NewProject::default() };
            return self.create(caller, new, None).await;
        }
        let mut draft = ProjectRecord {
            id: Id::random(),
            name,
            created_at: sablon_store::now(),
            idempotency: None,
            sandbox: self.sandboxes.draft(caller.owner().clone(), spec, Files::Empty),
            ..original.record.clone()
        };
        let _lane = self.sandboxes.room_to_fill(&draft.sandbox).await?;
        let seed = self.sandboxes.seed_from(&mut draft.sandbox, &original.sandbox).await?;
        self.add_seeded(draft, seed).await
    }

    /// All that can be refused is, before any file is fetched.
    pub(crate) async fn draft_to_fill(
        &self,
        caller: &Caller,
        new: NewProject,
    ) -> Result<ProjectRecord> {
        if new.starter.is_some() || new.template.is_some() || new.fork.is_some() {
            let both =
                "A project begins with a starter or a copy, or with your files, not with both.";
            return Err(Code::InvalidRequest.because(both));
        }
        self.require_free(caller, &new.name).await?;
        self.draft(caller, new, None).await
    }

    pub(crate) async fn add_imported(
        &self,
        mut draft: ProjectRecord,
        mut seed: Seed,
    ) -> Result<api::Project> {
        let dev =
            seed.dev_server.take().map(|NewService { command, port }| dev_service(command, port));
        draft.sandbox.spec.services.extend(dev);
        seed.versions.iter_mut().for_each(|it| it.version.label = one_line(&it.version.label));
        self.add_seeded(draft, seed).await
    }

    async fn add_seeded(&self, draft: ProjectRecord, seed: Seed) -> Result<api::Project> {
        let (store, sandboxes) = (self.store.clone(), self.sandboxes.clone());
        // A task of its own: a caller who leaves must not take the files of a project that exists.
        let adding = tokio::spawn(async move {
            store.add_project_with(&draft, &seed.versions).await?;
            seed.keep();
            if draft.sandbox.spec.lifetime.is_some() {
                sandboxes.get(&draft.sandbox.id).await?;
            }
            Ok(describe(&draft, &draft.sandbox, draft.sandbox.latest.view()))
        });
        adding.await.map_err(Error::internal)?
    }

    async fn name_for_copy(&self, caller: &Caller, original: &str) -> Result<String> {
        let stem: String = original.chars().take(54).collect();
        let mut name = format!("{stem} copy");
        for number in 2..1000 {
            if self.is_free(caller, &name).await? {
                break;
            }
            name = format!("{stem} copy {number}");
        }
        Ok(name)
    }

    async fn is_free(&self, caller: &Caller, name: &str) -> Result<bool> {
        caller.require_whole_team()?;
        Ok(self.store.project_called(caller.owner(), name).await?.is_none())
    }

    async fn require_free(&self, caller: &Caller, name: &str) -> Result<()> {
        let is_free = self.is_free(caller, name).await?;
        is_free.then_some(()).ok_or_else(|| sablon_store::name_taken(name))
    }
}

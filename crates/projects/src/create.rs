//! Making a project. Nothing runs until something asks for its sandbox.

use sablon_accounts::Caller;
use sablon_protocol::{
    Code, Error, Id, OrInternal, Result,
    api::{self, NewProject, ProjectKind},
    guest::ServiceCommand,
    machine::{Files, Starter},
};
use sablon_sandboxes::{ServiceSpec, Spec};
use sablon_store::{Idempotency, ProjectRecord};
use sha2::{Digest, Sha256};

use crate::{
    Projects, checks,
    project::{DEV_SERVICE, describe},
    settings::set_variables,
    templates::Origin,
};

impl Projects {
    /// With a key, a request that is repeated gets the project that it made the first time.
    pub async fn create(
        &self,
        caller: &Caller,
        new: NewProject,
        idempotency_key: Option<&str>,
    ) -> Result<api::Project> {
        let record = self.create_adjusted(caller, new, idempotency_key, |_| {}).await?;
        Ok(describe(&record, &record.sandbox, self.sandboxes.view_of(&record.sandbox).await))
    }

    /// For a door that has the last word on the record, once the request has been checked.
    pub async fn create_adjusted(
        &self,
        caller: &Caller,
        new: NewProject,
        idempotency_key: Option<&str>,
        adjust: impl FnOnce(&mut ProjectRecord) + Send + 'static,
    ) -> Result<ProjectRecord> {
        let idempotency = idempotency_key.map(|key| idempotency(key, &new)).transpose()?;
        let copies = new.template.is_some() || new.fork.is_some();
        let (this, caller) = (self.clone(), caller.clone());
        let creation = async move {
            let mut draft = this.draft(&caller, new, idempotency).await?;
            adjust(&mut draft);
            this.add(draft).await
        };
        // In a task of its own, a caller who leaves strands no copy of a volume.
        if copies { tokio::spawn(creation).await.map_err(Error::internal)? } else { creation.await }
    }

    async fn add(&self, draft: ProjectRecord) -> Result<ProjectRecord> {
        let (added, sandbox) = (self.store.add_project(&draft).await, &draft.sandbox);
        let has_copy = sandbox.storage.files == Files::Volume;
        if added.is_err() && has_copy {
            self.sandboxes.erase_copy(sandbox.id.clone()).await?;
        } else if added.is_ok() && (has_copy || sandbox.spec.lifetime.is_some()) {
            // Its clocks run from now, which takes an owner.
            self.sandboxes.get(&sandbox.id).await?;
        }
        match (added, &draft.idempotency) {
            (Ok(()), _) => Ok(draft),
            (Err(taken), Some(repeat)) if taken.code == Code::AlreadyExists => {
                let first = self.store.project_made_with(&sandbox.owner, &repeat.key).await?;
                let first = first.ok_or(taken)?;
                if first.idempotency != draft.idempotency {
                    let reused = "This Idempotency-Key was first used with another request.";
                    return Err(Code::Conflict.because(reused));
                }
                Ok(first)
            }
            (Err(error), _) => Err(error),
        }
    }

    pub(crate) async fn draft(
        &self,
        caller: &Caller,
        new: NewProject,
        idempotency: Option<Idempotency>,
    ) -> Result<ProjectRecord> {
        caller.require_whole_team()?;
        checks::name(&new.name)?;
        checks::labels(&new.labels)?;
        let starter = new.starter.as_deref().map(|name| self.starter(name)).transpose()?;
        let Origin { spec: base, volume } = self.origin(caller, &new).await?;
        let mut spec = Spec {
            limits: checks::limits(base.limits, new.memory_mb, new.cpus, new.disk_mb)?,
            pause_after: new
                .pause_after
                .map_or(Ok(base.pause_after), |it| checks::pause_after(&it))?,
            setup: new.setup.map_or(Ok(base.setup), |it| checks::optional_command(&it))?,
            lifetime: checks::lifetime(&new.lifetime.unwrap_or_default())?,
            outbound: checks::outbound(&new.outbound.unwrap_or(base.outbound))?,
            on_out_of_memory: new.on_out_of_memory.unwrap_or(base.on_out_of_memory),
            ..base
        };
        spec.services.extend(starter.map(|it| dev_service(it.command.clone(), Some(it.port))));
        set_variables(&mut spec, new.env, self.sandboxes.vault())?;
        // Last, since it is slow.
        if let Some(reference) = &new.image {
            spec.image = Some(self.pull(caller, reference).await?);
        }
        let starter = starter.map(|starter| starter.name.clone());
        let files = starter.clone().map_or(Files::Empty, Files::Starter);
        let mut sandbox = self.sandboxes.draft(caller.owner().clone(), spec, files);
        self.sandboxes.require_allowed_size(&sandbox)?;
        if let Some(volume) = volume {
            let _lane = self.sandboxes.room_to_fill(&sandbox).await?;
            self.sandboxes.fill_draft(&mut sandbox, volume).await?;
        }
        Ok(ProjectRecord {
            id: Id::random(),
            name: new.name,
            kind: ProjectKind::Studio,
            starter,
            labels: new.labels,
            created_at: sablon_store::now(),
            idempotency,
            job: None,
            sandbox,
        })
    }

    fn starter(&self, name: &str) -> Result<&Starter> {
        let starters = self.sandboxes.starters();
        starters.iter().find(|starter| starter.name.as_str() == name).ok_or_else(|| {
            let names: Vec<_> = starters.iter().map(|starter| starter.name.as_str()).collect();
            Code::InvalidRequest.because(format!(
                "There is no starter named {name:.80?}. Choose from {}.",
                names.join(", ")
            ))
        })
    }
}

pub(crate) fn dev_service(command: String, port: Option<u16>) -> ServiceSpec {
    let name = DEV_SERVICE.parse().expect("a valid name");
    let run = ServiceCommand { name, command, port, program: None };
    ServiceSpec { run, enabled: true }
}

fn idempotency(key: &str, request: &NewProject) -> Result<Idempotency> {
    checks::within("the length of Idempotency-Key", key.len(), 1..=255)?;
    let request = serde_json::to_vec(request).or_internal("hashing a request")?;
    Ok(Idempotency { key: key.into(), request_hash: hex::encode(Sha256::digest(request)) })
}

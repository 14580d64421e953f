//! Making a project. Nothing runs until something asks for its sandbox.

use sablon_accounts::Caller;
use sablon_protocol::{
    Code, Id, OrInternal, Result,
    api::{self, NewProject, ProjectKind},
    guest::ServiceCommand,
    machine::{Files, Limits, Starter},
};
use sablon_sandboxes::{ServiceSpec, Spec};
use sablon_store::{Idempotency, ProjectRecord};
use sha2::{Digest, Sha256};

use crate::{
    Projects, checks,
    project::{DEV_SERVICE, describe},
    settings::set_variables,
};

impl Projects {
    /// With a key, a request that is repeated gets the project that it made the first time.
    pub async fn create(
        &self,
        caller: &Caller,
        new: NewProject,
        idempotency_key: Option<&str>,
    ) -> Result<api::Project> {
        let idempotency = idempotency_key.map(|key| idempotency(key, &new)).transpose()?;
        let draft = self.draft(caller, new, idempotency.clone()).await?;
        let record = match (self.store.add_project(&draft).await, idempotency) {
            (Ok(()), _) => draft,
            (Err(taken), Some(repeat)) if taken.code == Code::AlreadyExists => {
                let first = self.store.project_made_with(caller.owner(), &repeat.key).await?;
                let first = first.ok_or(taken)?;
                if first.idempotency != Some(repeat) {
                    let reused = "This Idempotency-Key was first used with another request.";
                    return Err(Code::Conflict.because(reused));
                }
                first
            }
            (Err(error), _) => return Err(error),
        };
        Ok(describe(&record, &record.sandbox, self.sandboxes.view_of(&record.sandbox).await))
    }

    pub(crate) async fn draft(
        &self,
        caller: &Caller,
        new: NewProject,
        idempotency: Option<Idempotency>,
    ) -> Result<ProjectRecord> {
        checks::name(&new.name)?;
        checks::labels(&new.labels)?;
        let starter = new.starter.as_deref().map(|name| self.starter(name)).transpose()?;
        let mut spec = Spec {
            limits: checks::limits(Limits::default(), new.memory_mb, new.cpus, new.disk_mb)?,
            pause_after: checks::pause_after(&new.pause_after.unwrap_or_default())?,
            setup: checks::optional_command(&new.setup.unwrap_or_default())?,
            services: starter
                .iter()
                .map(|it| dev_service(it.command.clone(), Some(it.port)))
                .collect(),
            on_out_of_memory: new.on_out_of_memory.unwrap_or_default(),
            ..Spec::default()
        };
        set_variables(&mut spec, new.env, self.sandboxes.vault())?;
        // Last, since it is slow.
        if let Some(reference) = &new.image {
            spec.image = Some(self.sandboxes.images().pull(reference).await?);
        }
        let starter = starter.map(|starter| starter.name.clone());
        let files = starter.clone().map_or(Files::Empty, Files::Starter);
        Ok(ProjectRecord {
            id: Id::random(),
            name: new.name,
            kind: ProjectKind::Studio,
            starter,
            labels: new.labels,
            created_at: sablon_store::now(),
            idempotency,
            job: None,
            sandbox: self.sandboxes.draft(caller.owner().clone(), spec, files),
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

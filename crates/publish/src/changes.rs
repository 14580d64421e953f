//! Changing an app's variables, size, sleep and plan.

use std::{collections::BTreeMap, sync::Arc};

use sablon_projects::{Project, change_spec};
use sablon_protocol::{
    Result, Slug,
    api::{AppChanges, ProjectChanges},
};
use sablon_sandboxes::{Spec, Vault};

use crate::{App, Publisher, app::AppRecord, handover::Wanted, plan, review::SandboxVariables};

impl Publisher {
    /// Makes the app if there is none, so that it has its address and its variables before its
    /// first build. A change with any flaw changes nothing.
    pub async fn change(
        &self,
        project: &Project,
        name: &Slug,
        changes: AppChanges,
    ) -> Result<Arc<App>> {
        let record = self.record_of(project, name);
        let edits = changes.plan.clone().map(plan::checked).transpose()?;
        let vault = self.0.sandboxes.vault().clone();
        let mut copied = BTreeMap::new();
        if !changes.copy_variables.is_empty() {
            let folder = edits.as_ref().unwrap_or(&record.edits).folder.as_deref();
            let code = project.sandbox.summarise_code().await?;
            copied = SandboxVariables::of(project, folder, &code)
                .await
                .sealed(&changes.copy_variables, &vault)?;
        }
        let changed = move |mut spec: Spec| {
            spec.env.extend(copied.clone());
            apply(&changes, spec, &vault)
        };
        changed(record.spec)?;

        let app = self.ensure(project, name).await?;
        app.in_turn(async move |app| {
            let before = app.record();
            let spec = changed(before.spec.clone())?;
            if let Some(live) = before.live.filter(|_| spec != before.spec) {
                let release = app.release_record(live.release).await?;
                app.relaunch(Wanted { release, spec: spec.clone(), data: None }).await?;
            }
            app.edit(|record| (record.spec, record.edits) = (spec, edits.unwrap_or(before.edits)))
                .await?;
            Ok(app)
        })
        .await
    }

    /// What it would be, for an app that does not exist yet.
    pub(crate) fn record_of(&self, project: &Project, name: &Slug) -> AppRecord {
        self.0.app(project.id(), name).map_or_else(|| AppRecord::first(project), |app| app.record())
    }
}

fn apply(changes: &AppChanges, mut spec: Spec, vault: &Vault) -> Result<Spec> {
    let AppChanges { always_on, memory_mb, cpus, dotenv, env, .. } = changes.clone();
    spec.stays_awake = always_on.unwrap_or(spec.stays_awake);
    change_spec(
        &ProjectChanges { memory_mb, cpus, dotenv, env, ..Default::default() },
        &mut spec,
        vault,
    )?;
    Ok(spec)
}

//! Changing a project's settings. A change with any flaw changes nothing.

use sablon_protocol::{Code, Env, Result, api::ProjectChanges};
use sablon_sandboxes::{Spec, Vault, check_env};

use crate::{Project, Projects, checks, dotenv};

impl Projects {
    pub async fn change(&self, project: &mut Project, changes: ProjectChanges) -> Result<()> {
        let (vault, before) = (self.sandboxes.vault().clone(), project.sandbox.record());
        let mut wanted = before.spec.clone();
        apply(&changes, &mut wanted, &vault)?;
        if wanted.limits.disk_mb < before.spec.limits.disk_mb {
            project.require_room(wanted.limits.disk_mb).await?;
        }
        let new_name = changes.name.clone();
        if let Some(name) = &new_name {
            checks::name(name)?;
            self.store.rename_project(project.id(), name).await?;
        }
        let changed = project.sandbox.change(move |spec| apply(&changes, spec, &vault)).await;
        match (new_name, &changed) {
            (Some(name), Ok(())) => project.record.name = name,
            (Some(_), Err(_)) => {
                self.store.rename_project(project.id(), &project.record.name).await?
            }
            (None, _) => {}
        }
        changed?;
        // Its owner sees to a new size, whether or not anyone waits for it.
        if wanted.limits != before.spec.limits {
            project.sandbox.settled().await;
        }
        Ok(())
    }
}

impl Project {
    pub async fn set_setup(&self, line: &str) -> Result<()> {
        let setup = checks::optional_command(line)?;
        let set = |spec: &mut Spec| {
            spec.setup = setup;
            Ok(())
        };
        self.sandbox.change(set).await
    }

    async fn require_room(&self, disk_mb: u32) -> Result<()> {
        let record = self.sandbox.record();
        let used = match record.current_archive() {
            Some(archive) => archive.contents.bytes,
            None => self.sandbox.metrics().await?.now.disk_bytes,
        };
        // The file system needs some room of its own.
        let needed = (used + used / 8) >> 20;
        (needed <= disk_mb.into()).then_some(()).ok_or_else(|| {
            Code::InvalidRequest.because(format!("The files need a disk of at least {needed} MB."))
        })
    }
}

pub fn apply(changes: &ProjectChanges, spec: &mut Spec, vault: &Vault) -> Result<()> {
    spec.limits = checks::limits(spec.limits, changes.memory_mb, changes.cpus, changes.disk_mb)?;
    if let Some(setup) = &changes.setup {
        spec.setup = checks::optional_command(setup)?;
    }
    if let Some(install) = &changes.install {
        spec.install = checks::optional_command(install)?;
    }
    if let Some(keep) = &changes.keep {
        spec.keep = checks::paths_to_keep(keep)?;
    }
    if let Some(after) = &changes.pause_after {
        spec.pause_after = checks::pause_after(after)?;
    }
    if let Some(lifetime) = &changes.lifetime {
        spec.lifetime = checks::lifetime(lifetime)?;
        // It had no idle clocks only because it had an end.
        spec.stays_awake &= spec.lifetime.is_some();
    }
    if let Some(outbound) = &changes.outbound {
        spec.outbound = checks::outbound(outbound)?;
    }
    spec.on_out_of_memory = changes.on_out_of_memory.unwrap_or(spec.on_out_of_memory);

    let mut set = dotenv::parse(changes.dotenv.as_deref().unwrap_or_default())?;
    for (name, value) in &changes.env {
        match value {
            Some(value) => _ = set.insert(name.clone(), value.clone()),
            None => _ = (set.remove(name), spec.env.remove(name)),
        }
    }
    set_variables(spec, set, vault)
}

pub(crate) fn set_variables(spec: &mut Spec, set: Env, vault: &Vault) -> Result<()> {
    let mut all = vault.open_readable(&spec.env);
    for (name, value) in set {
        if all.get(&name) != Some(&value) {
            spec.env.insert(name.clone(), vault.seal(&value)?);
            all.insert(name, value);
        }
    }
    check_env(&all)
}

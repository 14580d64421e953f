//! Services: named commands that the spec declares and the guest supervises.

use sablon_lifecycle::{Request::Work, ServiceSpec, Spec};
use sablon_protocol::{
    Code, Error, Result, Slug,
    api::{NewService, Port, Service, ServiceState, ServiceStatus},
    guest::{Request, ServiceCommand},
};
use sablon_store::SandboxRecord;

use crate::{Sandbox, check_command};

/// The names under which the setup and install commands are listed and logged.
pub(crate) const JOBS: [&str; 2] = ["setup", "install"];
const MAX_SERVICES: usize = 32;

fn job(name: &str, command: String) -> ServiceCommand {
    ServiceCommand { name: name.parse().expect("a valid name"), command, port: None, program: None }
}

pub(crate) fn setup_job(record: &SandboxRecord) -> Option<ServiceCommand> {
    Some(job(JOBS[0], record.spec.setup.clone()?))
}

/// What makes again the folders that were left out of the last archive, if any were.
pub(crate) fn install_job(record: &SandboxRecord) -> Option<ServiceCommand> {
    let worked_out = match &record.storage.installs_due[..] {
        [] => record.storage.archive.as_ref()?.contents.install.clone()?,
        [only] => only.clone(),
        several => {
            let each = several.iter().map(|script| format!("(\n{script}\n) || failed=1\n"));
            format!("# What two archives left out\n{}exit ${{failed:-0}}", String::from_iter(each))
        }
    };
    Some(job(JOBS[1], record.spec.install.clone().unwrap_or(worked_out)))
}

impl Sandbox {
    /// The setup and install commands, if there are any, and the services. This starts nothing.
    pub async fn services(&self) -> Result<Vec<Service>> {
        let record = self.record();
        let live: Vec<ServiceStatus> = self.glance(Request::Services).await?.unwrap_or_default();
        let is_paused = record.latest.status.has_processes() && !record.latest.status.is_ready();
        let jobs = setup_job(&record).into_iter().chain(install_job(&record));
        let jobs = jobs.map(|run| ServiceSpec { run, enabled: false });
        let describe = |ServiceSpec { run, enabled }| {
            let state =
                if enabled && is_paused { ServiceState::Paused } else { ServiceState::Stopped };
            let status = live.iter().find(|status| status.name == run.name).cloned();
            let idle = ServiceStatus { name: run.name, state, restarts: 0, exit_code: None };
            Service { status: status.unwrap_or(idle), command: run.command, port: run.port }
        };
        Ok(jobs.chain(record.spec.services.clone()).map(describe).collect())
    }

    /// The ports that something listens on. This starts nothing.
    pub async fn ports(&self) -> Result<Vec<Port>> {
        Ok(self.glance(Request::Ports).await?.unwrap_or_default())
    }

    /// Declares a service, or replaces it, and starts it.
    pub async fn put_service(&self, name: Slug, new: NewService) -> Result<Service> {
        check_command(&new.command)?;
        if new.port == Some(0) {
            return Err(Code::InvalidRequest.because("A port is a number from 1 to 65535."));
        }
        let run = ServiceCommand {
            name: name.clone(),
            command: new.command,
            port: new.port,
            program: None,
        };
        self.edit_spec(|spec| declare(spec, ServiceSpec { run, enabled: true })).await?;
        self.start_service(name).await
    }

    pub async fn start_service(&self, name: Slug) -> Result<Service> {
        self.edit_spec(set_enabled(name.clone(), true)).await?;
        let live: Vec<ServiceStatus> = self.ask_guest(Work, Request::Services).await?;
        let runs = |it: &ServiceStatus| it.name == name && it.state == ServiceState::Running;
        if !live.iter().any(runs) {
            self.ask_guest::<()>(Work, Request::RestartService { name: name.clone() }).await?;
        }
        self.service(&name).await
    }

    pub async fn stop_service(&self, name: Slug) -> Result<Service> {
        self.change(set_enabled(name.clone(), false)).await?;
        self.service(&name).await
    }

    pub async fn restart_service(&self, name: Slug) -> Result<Service> {
        let record = self.record();
        let is_enabled = record.spec.service(&name).is_some_and(|service| service.enabled);
        if !(is_enabled && record.latest.status.has_processes()) {
            return self.start_service(name).await;
        }
        self.ask_guest::<()>(Work, Request::RestartService { name: name.clone() }).await?;
        self.service(&name).await
    }

    pub async fn remove_service(&self, name: Slug) -> Result<()> {
        self.change(move |spec| {
            spec.services.remove(position(spec, &name)?);
            Ok(())
        })
        .await
    }

    async fn service(&self, name: &Slug) -> Result<Service> {
        let mut services = self.services().await?.into_iter();
        services.find(|service| service.status.name == *name).ok_or_else(|| no_service(name))
    }
}

fn declare(spec: &mut Spec, service: ServiceSpec) -> Result<()> {
    let name = &service.run.name;
    if JOBS.contains(&name.as_str()) {
        let kept = format!("The name `{name}` is kept for the {name} command.");
        return Err(Code::InvalidRequest.because(kept));
    }
    match position(spec, &service.run.name) {
        Ok(index) => spec.services[index] = service,
        Err(_) if spec.services.len() < MAX_SERVICES => spec.services.push(service),
        Err(_) => {
            let full = format!("A project has at most {MAX_SERVICES} services. Remove one first.");
            return Err(Code::InvalidRequest.because(full));
        }
    }
    Ok(())
}

fn set_enabled(name: Slug, enabled: bool) -> impl FnOnce(&mut Spec) -> Result<()> {
    move |spec| position(spec, &name).map(|index| spec.services[index].enabled = enabled)
}

fn position(spec: &Spec, name: &Slug) -> Result<usize> {
    let position = spec.services.iter().position(|service| service.run.name == *name);
    position.ok_or_else(|| no_service(name))
}

pub(crate) fn no_service(name: &Slug) -> Error {
    Code::NotFound.because(format!("There is no service named {name}."))
}

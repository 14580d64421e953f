//! One project, which a caller has been found to have the right to.

use futures::{Stream, TryStreamExt};
use sablon_accounts::Caller;
use sablon_protocol::{
    Code, Id, Result,
    api::{self, Page, Role, SandboxView, StateEvent},
};
use sablon_sandboxes::Sandbox;
use sablon_store::{ProjectRecord, Revision, SandboxRecord};

use crate::checks;

/// The service that serves a project's preview, unless another is asked for.
pub(crate) const DEV_SERVICE: &str = "dev";

#[derive(Clone)]
pub struct Project {
    pub(crate) record: ProjectRecord,
    pub sandbox: Sandbox,
}

impl Project {
    pub fn id(&self) -> &Id {
        &self.record.id
    }

    pub fn describe(&self) -> api::Project {
        self.describe_with(&self.sandbox.record())
    }

    /// The project with its sandbox as a request left it, whatever has happened since.
    pub fn describe_with(&self, sandbox: &SandboxRecord) -> api::Project {
        describe(&self.record, sandbox, self.sandbox.view_of(sandbox))
    }

    /// What cannot be undone is confirmed with the project's name.
    pub fn require_confirmation(&self, confirm: Option<&str>) -> Result<()> {
        let name = &self.record.name;
        (confirm == Some(name)).then_some(()).ok_or_else(|| {
            Code::ConfirmationRequired.because(format!(
                "This deletes every file of {name:?} and cannot be undone. \
                 To go ahead, confirm with the project's exact name."
            ))
        })
    }

    /// Its changes of state, from after that event, or else from the present state.
    pub fn events(&self, after: Option<u64>) -> impl Stream<Item = Result<StateEvent>> + use<> {
        let project = self.record.id.clone();
        self.sandbox
            .revisions(after)
            .map_ok(move |(revision, view)| event(&project, &revision, view))
    }

    /// Its changes of state, the newest first, from before the event with that id.
    pub async fn timeline(
        &self,
        before: Option<u64>,
        limit: Option<u32>,
    ) -> Result<Page<StateEvent>> {
        let limit = checks::limit(limit)?;
        let revisions = self.sandbox.revisions_before(before.unwrap_or(u64::MAX), limit).await?;
        let next =
            revisions.last().filter(|last| last.number > 0).map(|last| last.number.to_string());
        Ok(Page {
            next,
            items: revisions.iter().map(|it| event(self.id(), it, it.view())).collect(),
        })
    }

    /// A viewer sees what the services serve, and no debugger or database that happens to listen.
    pub async fn preview_port_for(&self, caller: &Caller, asked: Option<u16>) -> Result<u16> {
        let port = self.preview_port(asked).await?;
        if !self.sandbox.record().spec.services.iter().any(|it| it.run.port == Some(port)) {
            caller.require(Role::Editor)?;
        }
        Ok(port)
    }

    /// The port that was asked for, or else the one that a person would mean.
    pub async fn preview_port(&self, asked: Option<u16>) -> Result<u16> {
        if let Some(port) = asked {
            return checks::within("port", port, 1..=u16::MAX);
        }
        let record = self.sandbox.record();
        let services = || record.spec.services.iter().map(|service| &service.run);
        let dev = services().find(|service| service.name.as_str() == DEV_SERVICE);
        let mut ports: Vec<u16> = match dev.and_then(|dev| dev.port) {
            Some(port) => vec![port],
            None => services().filter_map(|service| service.port).collect(),
        };
        if ports.is_empty() {
            ports = self.sandbox.ports().await?.iter().map(|open| open.port).collect();
        }
        match ports[..] {
            [port] => Ok(port),
            [] => Err(Code::InvalidRequest.because(
                "No service declares a port, and nothing is listening. Name the port to preview.",
            )),
            _ => Err(Code::InvalidRequest.because(format!("Name the port to preview: {ports:?}."))),
        }
    }
}

fn event(project: &Id, revision: &Revision, sandbox: SandboxView) -> StateEvent {
    StateEvent { id: revision.number, project: project.clone(), at: revision.at, sandbox }
}

pub(crate) fn describe(
    project: &ProjectRecord,
    sandbox: &SandboxRecord,
    view: SandboxView,
) -> api::Project {
    let spec = &sandbox.spec;
    api::Project {
        id: project.id.clone(),
        name: project.name.clone(),
        kind: project.kind,
        starter: project.starter.clone(),
        labels: project.labels.clone(),
        limits: spec.limits,
        image: spec.image.as_ref().map(|image| image.source.clone()),
        env: spec.env.keys().cloned().collect(),
        setup: spec.setup.clone(),
        install: spec.install.clone(),
        keep: spec.keep.clone(),
        on_out_of_memory: spec.on_out_of_memory,
        pause_after: spec.pause_after.map(|after| humantime::format_duration(after).to_string()),
        lifetime: spec.lifetime,
        outbound: spec.outbound.clone(),
        public_ports: spec.visitors.reach_any_port,
        created_at: project.created_at,
        sandbox: view,
        archive: sandbox.storage.archive.clone(),
        job: project.job.clone(),
    }
}

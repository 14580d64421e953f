//! Building an image in a throwaway sandbox: from a Dockerfile, or as layers over the platform's.

mod base;
pub(crate) mod dockerfile;
mod job;
mod layers;
mod leaks;

use futures::FutureExt;
use std::pin::pin;
use std::sync::Arc;

use sablon_images::Built;
use sablon_protocol::{
    Result, Slug,
    api::{self, Plan, PlanKind, Purpose},
    machine::{Files, Fittings, Limits},
};
use sablon_sandboxes::{Spec, Throwaway};
use tempfile::NamedTempFile;

use self::job::Job;
use crate::{App, history::ReleaseRecord, log::Log, secrets::Secrets, source::Source};

/// All that a build needs to know of the project.
pub(crate) struct Order {
    code: NamedTempFile,
    /// Those that must not reach a browser.
    secrets: Secrets,
    limits: Limits,
    /// One whose packages may be the very ones that the app needs.
    starter: Option<Slug>,
    /// A hash of the files and the commands that an install depends on.
    install_inputs: String,
    dockerfile: String,
    pub(crate) is_port_a_guess: bool,
}

impl Order {
    pub(crate) fn new(
        code: NamedTempFile,
        source: &Source,
        edits: &Plan,
        plan: &Plan,
        secrets: Secrets,
        project: &api::Project,
    ) -> Self {
        let usual = Limits::default();
        let (memory_mb, cpus) =
            (project.limits.memory_mb.max(usual.memory_mb), project.limits.cpus.max(usual.cpus));
        let sets_its_port =
            plan.output.is_some() || matches!(plan.kind, Some(PlanKind::Next | PlanKind::Python));
        Self {
            code,
            secrets,
            limits: Limits { memory_mb, cpus, disk_mb: project.limits.disk_mb.max(usual.disk_mb) },
            starter: project
                .starter
                .clone()
                .filter(|_| plan.install.is_some() && edits.install.is_none()),
            install_inputs: layers::install_inputs(source, plan),
            dockerfile: plan.dockerfile.as_ref().map(|file| source.text(file)).unwrap_or_default(),
            is_port_a_guess: edits.port.is_none() && (!sets_its_port || edits.start.is_some()),
        }
    }
}

impl App {
    /// Gives the release its image.
    pub(crate) async fn build(
        self: &Arc<Self>,
        release: &mut ReleaseRecord,
        order: &Order,
        log: &Log,
    ) -> Result<()> {
        let (team, context) = (self.record().owner, &self.context);
        let mut turn = pin!(async {
            Ok((context.teams_builds.take(&team).await, context.builders.acquire().await))
        });
        let _turn = match (&mut turn).now_or_never() {
            Some(turn) => turn?,
            None => {
                log.say("Waiting for other builds to finish.");
                log.unless_cancelled(turn).await?
            }
        };
        let built = match release.plan.dockerfile {
            Some(_) => self.build_dockerfile(release, order, log).await?,
            None => self.build_layers(release, order, log).await?,
        };
        release.built = Some(built);
        Ok(())
    }

    /// Does some work on the code, in a sandbox that has the app's variables, and is gone afterwards.
    async fn in_builder(
        &self,
        (fittings, files): (Fittings, Files),
        order: &Order,
        log: &Log,
        work: impl AsyncFnOnce(Job<'_>) -> Result<Built>,
    ) -> Result<Built> {
        let image = Some(self.context.sandboxes.images().default());
        let spec = Spec {
            image,
            limits: order.limits,
            env: self.record().spec.env,
            fittings,
            ..Spec::default()
        };
        let sandbox = self.builder(spec, files).await?;
        if !sandbox.outbound().await?.is_open() {
            log.say("The project's outbound rules limit what this build can download.");
        }
        let built = log.unless_cancelled(work(Job { sandbox: &sandbox, log })).await;
        sandbox.remove().await.and(built)
    }

    async fn builder(&self, spec: Spec, files: Files) -> Result<Throwaway> {
        let owner = self.record().owner;
        self.context
            .sandboxes
            .throwaway(&owner, &self.key.project, Purpose::Build, spec, files)
            .await
    }
}

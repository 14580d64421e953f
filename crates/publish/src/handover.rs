//! Putting a release in service. Traffic moves only once it answers, and that is on record.

use std::sync::Arc;

use futures::TryStreamExt;
use sablon_images::Built;
use sablon_protocol::{
    Code, Env, Id, Result,
    api::{Cause, Image, OutOfMemory, Purpose, ReleaseState},
    guest::{Program, ServiceCommand},
    machine::{Files, Fittings},
};
use sablon_sandboxes::{Quota, Request, Retention, Sandbox, ServiceSpec, Spec};
use tokio::task::JoinSet;

use crate::{App, app::Live, history::ReleaseRecord, log::Log, readiness, slug};

/// The service that a release runs as.
pub(crate) const SERVICE: &str = "app";
/// How much of a failed start's output is passed on.
const LAST_OUTPUT: usize = 32 << 10;

/// What is to be served.
pub(crate) struct Wanted {
    pub(crate) release: ReleaseRecord,
    pub(crate) spec: Spec,
    /// With none, the `/data` that the app has.
    pub(crate) data: Option<Id>,
}

impl App {
    /// The caller has the turn. If this fails, the app is as it was, and `log` says why.
    pub(crate) async fn hand_over(
        self: &Arc<Self>,
        wanted: Wanted,
        log: &Log,
    ) -> Result<ReleaseRecord> {
        let Wanted { mut release, spec, data } = wanted;
        let built = release.image()?;
        self.shelf().unpack(built).await?;
        let data = match data {
            Some(data) => data,
            None => self.ensure_data().await?,
        };
        let candidate = self.spec_of(&release, built, spec.clone(), data.clone())?;
        let (owner, project) = (self.record().owner, &self.key.project);
        let sandbox = self
            .context
            .sandboxes
            .add(&owner, project, Purpose::App, candidate, Files::Empty)
            .await?;

        let holding = if self.is_exclusive(&release).await { self.hold_door().await } else { None };
        let tasks =
            JoinSet::from_iter([self.clone().link_neighbours(sandbox.clone(), release.port)]);
        let prove = async {
            if let Some(old) = &holding {
                old.sandbox.request(Request::Stop, Cause::Request).await?;
            }
            readiness::answering_port(&sandbox, &release, &self.url(), log).await
        };
        let proved = log.unless_cancelled(prove).await;
        // This is never cut short, or the record on disk could name a sandbox that is discarded.
        let record = async {
            release.port = proved?;
            sandbox
                .change(|spec| {
                    spec.quota = Quota::Apps;
                    Ok(())
                })
                .await?;
            (release.state, release.failure) = (ReleaseState::Retired, None);
            self.save_release(&release).await?;
            let live = Live { release: release.number, sandbox: sandbox.id().clone() };
            self.edit(|app| (app.spec, app.data, app.live) = (spec, Some(data), Some(live))).await
        };
        if let Err(error) = record.await {
            log.write(&last_output(&sandbox).await.unwrap_or_default());
            self.context.sandboxes.discard(sandbox.id()).await;
            return Err(error);
        }
        self.open_door(sandbox, release.port, &release.plan, tasks);
        Ok(release)
    }

    /// Two database servers on one `/data` would ruin it, so any plan that says so is believed.
    async fn is_exclusive(&self, next: &ReleaseRecord) -> bool {
        let record = self.record();
        let is_live_one = match record.live {
            Some(live) => {
                self.release_record(live.release).await.map_or(true, |it| it.plan.exclusive)
            }
            None => false,
        };
        // Each gVisor keeps its file locks to itself, so not even SQLite could be shared.
        let locks_fail = self.context.sandboxes.has_gvisor();
        locks_fail || is_live_one || next.plan.exclusive || record.edits.exclusive
    }

    fn spec_of(&self, release: &ReleaseRecord, built: &Built, app: Spec, data: Id) -> Result<Spec> {
        let sandboxes = &self.context.sandboxes;
        let (id, layers) = built.stack();
        // A whole image brings its own variables. Layers over a base do not.
        let (source, defaults) = match built.base {
            Some(_) => (sandboxes.images().default().source, built.env()?),
            None => ("layout".into(), Env::new()),
        };
        let mut env = app.env.clone();
        for (name, value) in defaults {
            env.entry(name).or_insert(sandboxes.vault().seal(&value)?);
        }
        let program = program(built, release)?;
        let command = release.plan.start.clone().unwrap_or_else(|| program.arguments.join(" "));
        let run = ServiceCommand {
            name: slug(SERVICE),
            command,
            port: Some(release.port),
            program: Some(program),
        };
        // Until it takes over, it needs no place beside that of the release that it replaces.
        let replaces = self
            .door
            .borrow()
            .running()
            .is_some_and(|old| old.sandbox.record().latest.status.takes_a_place());
        Ok(Spec {
            image: Some(Image { id, source }),
            env,
            services: vec![ServiceSpec { run, enabled: true }],
            on_out_of_memory: OutOfMemory::KillProcess,
            retention: Retention::Keep,
            quota: if replaces { Quota::Jobs } else { Quota::Apps },
            fittings: Fittings {
                shelf: Some(self.key.id.clone()),
                layers,
                data_of: Some(data),
                ..Fittings::default()
            },
            ..app
        })
    }
}

fn program(built: &Built, release: &ReleaseRecord) -> Result<Program> {
    let text = |name| built.configuration["config"][name].as_str().filter(|it| !it.is_empty());
    let arguments = match &release.plan.start {
        Some(start) if built.base.is_none() => ["/bin/sh", "-c", start].map(String::from).into(),
        _ => [built.list("Entrypoint"), built.list("Cmd")].concat(),
    };
    if arguments.is_empty() {
        let nothing = "The image has no CMD or ENTRYPOINT. Add one, or set `start` in the plan.";
        return Err(Code::ReleaseFailed.because(nothing));
    }
    let (folder, user) = (text("WorkingDir").unwrap_or("/"), text("User").unwrap_or_default());
    Ok(Program { arguments, folder: folder.into(), user: user.into() })
}

async fn last_output(sandbox: &Sandbox) -> Result<Vec<u8>> {
    let (_, output) = sandbox.log(slug(SERVICE), 0, false).await?;
    let output = output.try_collect::<Vec<_>>().await?.concat();
    Ok(output[output.len().saturating_sub(LAST_OUTPUT)..].to_vec())
}

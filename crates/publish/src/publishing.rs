//! Publishing, from the request to the live release.

use std::sync::Arc;

use sablon_projects::Project;
use sablon_protocol::{
    Code, Error, Result,
    api::{NewRelease, ObstacleKind, Release, ReleaseState},
};
use tokio::{
    sync::{OwnedMutexGuard, watch},
    task::JoinHandle,
};
use tokio_util::sync::CancellationToken;

use crate::{
    App, Publisher,
    build::Order,
    handover::Wanted,
    history::ReleaseRecord,
    log::Log,
    plan::DEFAULT_PORT,
    review::{Examined, name_of},
};

/// A release on its way. It goes on if this is dropped.
pub struct Publishing {
    pub release: Release,
    outcome: JoinHandle<Result<Release>>,
}

#[derive(Clone)]
pub(crate) struct Underway {
    pub(crate) release: u32,
    pub(crate) log_length: watch::Receiver<u64>,
}

impl Publishing {
    pub async fn live(self) -> Result<Release> {
        self.outcome.await.map_err(Error::internal)?
    }
}

impl Publisher {
    /// Returns once the code has been taken and found fit, and its build has begun.
    pub async fn publish(&self, project: &Project, new: NewRelease) -> Result<Publishing> {
        let Examined { review, order, copied } = self.examine(project, &new).await?;
        if let Some(first) = review.obstacles.first() {
            let is_unsafe = first.kind != ObstacleKind::Unrecognised;
            let code = if is_unsafe { Code::UnsafeToPublish } else { Code::InvalidRequest };
            let all: Vec<_> = review.obstacles.iter().map(|it| &*it.message).collect();
            return Err(code.because(all.join("\n")));
        }
        let app = self.ensure(project, &name_of(&new)).await?;
        let building = app.building.clone().try_lock_owned().map_err(|_| {
            Code::Conflict
                .because("The app is being published already. Wait for that, or cancel it.")
        })?;
        let cancelled = CancellationToken::new();
        *app.cancelled.lock() = cancelled.clone();
        // In turn, since whoever has it may be removing the layers that no record names.
        app.in_turn(async move |app| {
            app.edit(|record| {
                record.edits = new.plan.unwrap_or(record.edits.clone());
                record.spec.env.extend(copied);
            })
            .await?;
            let release = ReleaseRecord {
                number: app.history().await?.first().map_or(1, |last| last.number + 1),
                created_at: sablon_store::now(),
                state: ReleaseState::Building,
                failure: None,
                port: review.plan.port.unwrap_or(DEFAULT_PORT),
                is_port_a_guess: order.is_port_a_guess,
                plan: review.plan,
                missing_variables: review.missing_variables,
                built: None,
            };
            let mut log = app.open_log(release.number, &app.record().spec)?;
            log.cancelled = cancelled;
            *app.underway.lock() =
                Some(Underway { release: release.number, log_length: log.length.subscribe() });
            app.save_release(&release).await?;
            let described = app.describe_release(release.clone());
            let outcome = tokio::spawn(app.see_through(release, order, log, building));
            Ok(Publishing { release: described, outcome })
        })
        .await
    }
}

impl App {
    /// Gives up the release that is on its way, if there is one.
    pub fn cancel(&self) {
        self.cancelled.lock().cancel();
    }

    pub(crate) fn is_publishing(&self) -> bool {
        self.underway.lock().as_ref().is_some_and(|it| it.log_length.has_changed().is_ok())
    }

    async fn see_through(
        self: Arc<Self>,
        mut release: ReleaseRecord,
        order: Order,
        log: Log,
        building: OwnedMutexGuard<()>,
    ) -> Result<Release> {
        if !release.missing_variables.is_empty() {
            let names = release.missing_variables.join(", ");
            log.say(format_args!("The sandbox has variables that the app lacks: {names}."));
        }
        let built = self.build(&mut release, &order, &log).await;
        self.in_turn(async move |app| {
            let go_live = async {
                built?;
                log.say("Starting the release.");
                app.save_release(&ReleaseRecord {
                    state: ReleaseState::Starting,
                    built: None,
                    ..release.clone()
                })
                .await?;
                let wanted =
                    Wanted { release: release.clone(), spec: app.record().spec, data: None };
                app.hand_over(wanted, &log).await
            };
            let outcome = go_live.await;
            match &outcome {
                Ok(_) if release.plan.private => {
                    log.say("It is live, for the project's other apps.")
                }
                Ok(_) => log.say(format_args!("It is live at {}", app.url())),
                Err(error) => {
                    log.say(error);
                    _ = app.record_failure(release, error.clone()).await;
                }
            }
            // Before the log ends, for whoever follows it and then publishes again.
            drop(building);
            drop(log);
            outcome.map(|release| app.describe_release(release))
        })
        .await
    }

    pub(crate) async fn record_failure(&self, release: ReleaseRecord, error: Error) -> Result<()> {
        let (state, failure) = (ReleaseState::Failed, Some(error.into()));
        self.save_release(&ReleaseRecord { state, failure, built: None, ..release }).await
    }
}

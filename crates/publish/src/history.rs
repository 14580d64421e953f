//! An app's releases, and going back to one.

use std::sync::Arc;

use bytes::Bytes;
use futures::Stream;
use jiff::Timestamp;
use sablon_images::Built;
use sablon_protocol::{
    Code, Result,
    api::{Failure, Plan, Release, ReleaseState},
};
use serde::{Deserialize, Serialize};

use crate::{
    App,
    door::Door,
    handover::{SERVICE, Wanted},
    slug,
};

/// It is stored as JSON, so new fields need defaults.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ReleaseRecord {
    pub(crate) number: u32,
    pub(crate) created_at: Timestamp,
    /// Never `Live`: which one is, the app's record says.
    pub(crate) state: ReleaseState,
    pub(crate) failure: Option<Failure>,
    pub(crate) plan: Plan,
    pub(crate) missing_variables: Vec<String>,
    pub(crate) port: u16,
    pub(crate) is_port_a_guess: bool,
    pub(crate) built: Option<Built>,
}

impl ReleaseRecord {
    pub(crate) fn image(&self) -> Result<&Built> {
        self.built.as_ref().ok_or_else(|| {
            Code::Conflict.because(format!(
                "Release {} has no image: it did not go live, or it is too old to be kept.",
                self.number
            ))
        })
    }
}

impl App {
    /// The newest first.
    pub async fn releases(&self) -> Result<Vec<Release>> {
        Ok(self.history().await?.into_iter().map(|it| self.describe_release(it)).collect())
    }

    pub async fn release(&self, number: u32) -> Result<Release> {
        Ok(self.describe_release(self.release_record(number).await?))
    }

    /// Serves an earlier release again, with the present variables and `/data`.
    pub async fn roll_back(self: &Arc<Self>, to: Option<u32>) -> Result<Release> {
        self.in_turn(async move |app| {
            let release = match to {
                Some(number) => app.release_record(number).await?,
                None => app.previous().await?,
            };
            let wanted = Wanted { release, spec: app.record().spec, data: None };
            Ok(app.describe_release(app.relaunch(wanted).await?))
        })
        .await
    }

    /// Its address, releases, variables and `/data` stay.
    pub async fn unpublish(self: &Arc<Self>) -> Result<()> {
        self.cancel();
        self.in_turn(async |app| {
            app.edit(|record| record.live = None).await?;
            app.turn_door(Door::Closed);
            Ok(())
        })
        .await
    }

    /// What the live release has written, from `offset`, with where that is. It wakes nothing.
    pub async fn output(
        &self,
        offset: u64,
        follow: bool,
    ) -> Result<(u64, impl Stream<Item = Result<Bytes>> + use<>)> {
        let sandbox = self.door.borrow().running().map(|running| running.sandbox.clone());
        sandbox.ok_or_else(not_published)?.log(slug(SERVICE), offset, follow).await
    }

    /// For a release that has been built before. Why it fails is added to its build log.
    pub(crate) async fn relaunch(self: &Arc<Self>, wanted: Wanted) -> Result<ReleaseRecord> {
        let log = self.open_log(wanted.release.number, &wanted.spec)?;
        self.hand_over(wanted, &log).await.inspect_err(|error| log.say(error))
    }

    pub(crate) async fn history(&self) -> Result<Vec<ReleaseRecord>> {
        self.context.store.releases(&self.key.id).await
    }

    pub(crate) async fn release_record(&self, number: u32) -> Result<ReleaseRecord> {
        let found = self.history().await?.into_iter().find(|release| release.number == number);
        found.ok_or_else(|| Code::NotFound.because(format!("There is no release {number}.")))
    }

    pub(crate) async fn save_release(&self, release: &ReleaseRecord) -> Result<()> {
        self.require_presence()?;
        self.context.store.save_release(&self.key.id, release.number, release).await
    }

    pub(crate) fn describe_release(&self, release: ReleaseRecord) -> Release {
        let is_live = self.record().live.is_some_and(|live| live.release == release.number);
        Release {
            app: self.key.name.clone(),
            number: release.number,
            url: self.url(),
            state: if is_live { ReleaseState::Live } else { release.state },
            created_at: release.created_at,
            plan: release.plan,
            failure: release.failure,
            missing_variables: release.missing_variables,
            has_image: release.built.is_some(),
        }
    }

    async fn previous(&self) -> Result<ReleaseRecord> {
        let live = self.record().live.map_or(u32::MAX, |live| live.release);
        let previous =
            self.history().await?.into_iter().find(|it| it.number < live && it.built.is_some());
        previous.ok_or_else(|| Code::Conflict.because("There is no earlier release to go back to."))
    }
}

fn not_published() -> sablon_protocol::Error {
    Code::Conflict.because("The app is not published.")
}

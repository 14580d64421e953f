//! Holds teams to their monthly hours. Places see to their running sandboxes, and the store to
//! their disks.

use jiff::{Timestamp, tz::TimeZone};
use sablon_lifecycle::{Quota, Request};
use sablon_protocol::{
    Id, Result,
    api::{Cause, TeamQuota},
};

use crate::{Sandbox, Sandboxes};

impl Sandboxes {
    pub async fn set_quota(&self, team: &Id, quota: TeamQuota) -> Result<()> {
        self.context.places.change_team(team, |team| team.quota = quota);
        self.count_hours(team).await
    }

    /// Projects alone.
    pub fn running_in(&self, team: &Id) -> u32 {
        self.context.places.change_team(team, |team| team.taken(Quota::Projects)) as u32
    }

    pub async fn hours_this_month(&self, team: &Id) -> Result<f64> {
        Ok(self.context.store.running_ms_since(team, this_month()).await? as f64 / 3_600_000.0)
    }

    pub(crate) async fn load_quotas(&self) -> Result<()> {
        for (team, quota) in self.context.store.quotas().await? {
            self.set_quota(&team, quota).await?;
        }
        Ok(())
    }

    /// Pauses what runs for a team whose hours are spent. A job ends soon by itself.
    pub(crate) async fn enforce_hours(&self, running: &[Sandbox]) {
        let places = &self.context.places;
        for team in places.teams_using_hours() {
            // A failure is logged, and the next count makes up for it.
            _ = self.count_hours(&team).await;
        }
        for sandbox in running {
            let record = sandbox.record();
            let is_spent = places.change_team(&record.owner, |team| team.is_out_of_hours());
            if is_spent && record.spec.quota != Quota::Jobs {
                let sandbox = sandbox.clone();
                tokio::spawn(async move { sandbox.request(Request::Pause, Cause::Quota).await });
            }
        }
    }

    async fn count_hours(&self, team: &Id) -> Result<()> {
        let counted = (this_month(), self.hours_this_month(team).await?);
        self.context.places.change_team(team, |team| team.hours = Some(counted));
        Ok(())
    }
}

/// When it began, in UTC.
pub(crate) fn this_month() -> Timestamp {
    let first = TimeZone::UTC.to_datetime(Timestamp::now()).date().first_of_month();
    TimeZone::UTC.to_timestamp(first.into()).expect("the present is in range")
}

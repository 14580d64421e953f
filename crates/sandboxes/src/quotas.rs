//! Holds teams to their monthly hours. Places see to their running sandboxes, and the store to
//! their disks.

use std::time::Duration;

use sablon_lifecycle::{Quota, Request};
use sablon_protocol::{
    Id, Result,
    api::{Cause, Operation, State, TeamQuota},
};
use sablon_store::{SandboxRecord, this_month};

use crate::Sandboxes;

impl Sandboxes {
    pub async fn set_quota(&self, team: &Id, quota: TeamQuota) -> Result<()> {
        self.context.places.change_team(team, |team| team.quota = quota);
        self.count_hours(team).await
    }

    pub fn require_allowed_size(&self, sandbox: &SandboxRecord) -> Result<()> {
        self.context.places.change_team(&sandbox.owner, |team| team.require_size(&sandbox.spec))
    }

    /// Projects alone.
    pub fn running_in(&self, team: &Id) -> u32 {
        self.context.places.change_team(team, |team| team.taken(Quota::Projects)) as u32
    }

    pub async fn hours_this_month(&self, team: &Id) -> Result<f64> {
        Ok(self.context.store.running_ms_this_month(team).await? as f64 / 3_600_000.0)
    }

    pub(crate) async fn load_quotas(&self) -> Result<()> {
        for (team, quota) in self.context.store.quotas().await? {
            self.set_quota(&team, quota).await?;
        }
        Ok(())
    }

    /// Halts what runs for a team whose hours are spent. A job ends soon by itself.
    pub(crate) async fn enforce_hours(&self, since_last: Duration) {
        for team in self.context.places.teams_using_hours() {
            let mut theirs = Vec::from_iter(self.owned.read().await.values().cloned());
            theirs.retain(|sandbox| sandbox.record().owner == team);
            // A failure is logged, and the next count makes up for it.
            if let setups @ 1.. = theirs.iter().filter(|it| is_setting_up(&it.record())).count() {
                _ = self.context.store.count_setup_time(&team, since_last * setups as u32).await;
            }
            _ = self.count_hours(&team).await;
            if !self.context.places.change_team(&team, |team| team.is_out_of_hours()) {
                continue;
            }
            for sandbox in theirs {
                let record = sandbox.record();
                let halt = match record.latest.status.state {
                    _ if record.spec.quota == Quota::Jobs => continue,
                    State::Running => Request::Pause,
                    _ if is_setting_up(&record) => Request::Stop,
                    _ => continue,
                };
                tokio::spawn(async move { sandbox.request(halt, Cause::Quota).await });
            }
        }
    }

    async fn count_hours(&self, team: &Id) -> Result<()> {
        let counted = (this_month(), self.hours_this_month(team).await?);
        self.context.places.change_team(team, |team| team.hours = Some(counted));
        Ok(())
    }
}

/// It runs the user's commands, and the ledger does not count that.
fn is_setting_up(sandbox: &SandboxRecord) -> bool {
    matches!(sandbox.latest.status.operation, Some(Operation::SettingUp | Operation::Installing))
}

//! Teams and their quotas, and the whole server as its operators see it.

use std::collections::HashMap;

use sablon_accounts::Caller;
use sablon_protocol::{
    Code, Id, Result,
    api::{
        NewTeam, Overview, Page, Paging, ProjectFilter, Role, Team, TeamChanges, TeamProject,
        TeamUse,
        checks::{self, within},
    },
};
use sablon_store::TeamRecord;

use crate::Projects;

impl Projects {
    pub async fn team(&self, caller: &Caller) -> Result<Team> {
        self.with_use(self.team_called(caller.owner().as_str()).await?).await
    }

    pub async fn teams(&self, operator: &Caller, paging: Paging) -> Result<Page<Team>> {
        operator.require(Role::Operator)?;
        let (limit, mut teams) = (checks::limit(paging.limit)?, Vec::new());
        for team in self.store.teams(&paging.after.unwrap_or_default(), limit + 1).await? {
            teams.push(self.with_use(team).await?);
        }
        Ok(Page::of(teams, limit, |team| team.name.clone()))
    }

    pub async fn add_team(
        &self,
        operator: &Caller,
        NewTeam { name, quota }: NewTeam,
    ) -> Result<Team> {
        operator.require(Role::Operator)?;
        self.put_team(TeamRecord { id: Id::random(), name, quota }).await
    }

    /// A lower quota stops nothing that runs, unless the month's hours are spent.
    pub async fn change_team(
        &self,
        operator: &Caller,
        team: &str,
        to: TeamChanges,
    ) -> Result<Team> {
        operator.require(Role::Operator)?;
        let TeamRecord { id, name, quota } = self.team_called(team).await?;
        let (name, quota) = (to.name.unwrap_or(name), to.quota.unwrap_or(quota));
        self.put_team(TeamRecord { id, name, quota }).await
    }

    pub async fn remove_team(&self, operator: &Caller, team: &str) -> Result<()> {
        operator.require(Role::Operator)?;
        let team = self.team_called(team).await?;
        if team.id == self.store.admin().await? {
            return Err(Code::Conflict.because("The admin token acts in this team, which stays."));
        }
        let has_work = || Code::Conflict.because("Remove the team's projects and templates first.");
        self.store.remove_team(&team.id).await?.then_some(()).ok_or_else(has_work)
    }

    pub async fn overview(&self, operator: &Caller) -> Result<Overview> {
        operator.require(Role::Operator)?;
        Ok(Overview {
            version: env!("CARGO_PKG_VERSION").into(),
            image: self.sandboxes.images().current(),
            capacity: self.sandboxes.capacity()?,
            states: self.store.projects_by_state().await?,
        })
    }

    /// In order of team's id, and then of name.
    pub async fn of_every_team(
        &self,
        operator: &Caller,
        filter: ProjectFilter,
    ) -> Result<Page<TeamProject>> {
        operator.require(Role::Operator)?;
        let Page { items: projects, next } = self.page(None, filter).await?;
        let (mut items, mut names) = (Vec::new(), HashMap::new());
        for (team_id, project) in projects {
            if !names.contains_key(&team_id) {
                names.insert(team_id.clone(), self.team_called(team_id.as_str()).await?.name);
            }
            items.push(TeamProject { team_name: names[&team_id].clone(), team_id, project });
        }
        Ok(Page { items, next })
    }

    async fn put_team(&self, team: TeamRecord) -> Result<Team> {
        checks::name(&team.name)?;
        team.quota.monthly_hours.map(|it| within("monthly_hours", it, 0.0..=1e9)).transpose()?;
        self.store.put_team(&team).await?;
        self.sandboxes.set_quota(&team.id, team.quota).await?;
        self.with_use(team).await
    }

    async fn team_called(&self, id_or_name: &str) -> Result<TeamRecord> {
        self.store.team_called(id_or_name).await?.ok_or_else(|| {
            Code::NotFound
                .because(format!("There is no team with the name or id {id_or_name:.80?}."))
        })
    }

    async fn with_use(&self, TeamRecord { id, name, quota }: TeamRecord) -> Result<Team> {
        let used = TeamUse {
            running: self.sandboxes.running_in(&id),
            disk_mb: self.store.disk_mb_of(&id).await?,
            monthly_hours: self.sandboxes.hours_this_month(&id).await?,
            monthly_tokens: self.store.tokens_this_month(&id).await?,
        };
        Ok(Team { id, name, quota, used })
    }
}

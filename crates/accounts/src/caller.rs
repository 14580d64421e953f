//! An identity at work in one team.

use std::ops::Deref;

use sablon_protocol::{Code, Error, Id, Result, api::Role};

use crate::Identity;

#[derive(Clone)]
pub struct Caller {
    identity: Identity,
    team: Id,
    role: Role,
}

/// What a request says of the team that it means.
#[derive(Default, Clone, Copy)]
pub struct Whereabouts<'a> {
    /// A name or an id.
    pub team: Option<&'a str>,
    /// A browser's links and sockets can name no team, so there a project's id tells it.
    pub project: Option<&'a str>,
}

impl Identity {
    /// By default, in a token's own team, or else the first that the user joined.
    pub async fn acting(&self, at: Whereabouts<'_>) -> Result<Caller> {
        let store = &self.accounts.store;
        if let Some(name) = at.team {
            let team = store.team_called(name).await?;
            return team.and_then(|team| self.within(team.id)).ok_or_else(|| no_team(name));
        }
        let is_browser = self.credential().is_some() && self.grant().is_none();
        if let Some(project) = at.project.filter(|_| is_browser)
            && let Some(team) = store.team_of_project(project).await?
            && let Some(caller) = self.within(team.id)
        {
            return Ok(caller);
        }
        let usual = (self.grant().map(|grant| &grant.team))
            .or(self.teams().first().map(|team| &team.id))
            .unwrap_or(&self.accounts.admin);
        self.within(usual.clone()).ok_or_else(|| {
            Code::Forbidden.because("You are not in a team. Ask a team's owner for an invitation.")
        })
    }

    pub(crate) fn within(&self, team: Id) -> Option<Caller> {
        let own = match self.is_operator() {
            true => Role::Operator,
            false => self.teams().iter().find(|it| it.id == team)?.role,
        };
        let role = self.grant().map_or(own, |grant| grant.role.min(own));
        let is_at_home = self.grant().is_none_or(|grant| grant.team == team);
        (is_at_home || role == Role::Operator).then(|| Caller {
            identity: self.clone(),
            team,
            role,
        })
    }
}

impl Caller {
    /// The team, which owns all that the caller makes and sees.
    pub fn owner(&self) -> &Id {
        &self.team
    }

    pub fn role(&self) -> Role {
        self.role
    }

    pub fn require(&self, role: Role) -> Result<()> {
        (self.role >= role).then_some(()).ok_or_else(|| {
            Code::Forbidden
                .because(format!("This takes the role {role}, and yours is {}.", self.role))
        })
    }

    pub fn only_project(&self) -> Option<&Id> {
        self.grant()?.project.as_ref()
    }

    pub fn require_whole_team(&self) -> Result<()> {
        self.only_project().is_none().then_some(()).ok_or_else(|| {
            Code::Forbidden.because("This token is only for working inside one project.")
        })
    }
}

impl Deref for Caller {
    type Target = Identity;

    fn deref(&self) -> &Identity {
        &self.identity
    }
}

/// It does not tell whether the team exists.
fn no_team(name: &str) -> Error {
    Code::NotFound.because(format!("You have no team with the name or id {name:.80?}."))
}

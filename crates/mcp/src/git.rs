//! Git, for an outside agent. It is never handed a token: the user connects with one elsewhere.

use sablon_projects::Project;
use sablon_protocol::{
    Code, Result,
    api::{GitAction, NewRemote},
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::door::Door;

/// Work with the project's Git repository and its remote, whose credentials commands in the sandbox
/// do not have. A commit leaves out untracked .env files and databases. Nothing is ever forced.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Git {
    action: Action,
    /// The commit's message, the branch's name, or the address to connect. An SSH address gives a
    /// key for the user to add to the repository.
    value: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Status,
    Connect,
    Commit,
    Push,
    Pull,
    Fetch,
    SwitchBranch,
    CreateBranch,
}

impl Door {
    pub(crate) async fn git(
        &self,
        project: &Project,
        Git { action, value }: Git,
    ) -> Result<String> {
        let value = || value.ok_or_else(|| Code::InvalidRequest.because("This needs a `value`."));
        let action = match action {
            Action::Status => return Ok(self.projects.git_status(project).await?.to_string()),
            Action::Connect => {
                let new = NewRemote { url: value()?, ..NewRemote::default() };
                return Ok(match self.projects.connect(project, new).await?.public_key {
                    Some(key) => format!("The repository needs this deploy key, to write: {key}"),
                    None => "Connected.".into(),
                });
            }
            Action::Commit => GitAction::Commit { message: value()? },
            Action::Push => GitAction::Push,
            Action::Pull => GitAction::Pull,
            Action::Fetch => GitAction::Fetch,
            Action::SwitchBranch => GitAction::Switch { branch: value()?, create: false },
            Action::CreateBranch => GitAction::Switch { branch: value()?, create: true },
        };
        Ok(self.projects.act_on_git(project, action).await?.to_string())
    }
}

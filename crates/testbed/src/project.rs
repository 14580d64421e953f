//! A project, with the short calls that most tests need.

use sablon_client::ProjectClient;
use sablon_protocol::{
    Id,
    api::{Exec, ExecResult, NewProject, State},
};

use crate::Sablon;

#[derive(Clone)]
pub struct Project {
    pub id: Id,
    pub name: String,
    pub api: ProjectClient,
}

impl Sablon {
    /// A new, empty project, not yet started.
    pub async fn project(&self, name: &str) -> Project {
        self.project_with(NewProject { name: name.into(), ..NewProject::default() }).await
    }

    pub async fn project_with(&self, new: NewProject) -> Project {
        let project = self.client.create_project(&new).await.expect("the project is made");
        Project { api: self.client.project(&project.id), id: project.id, name: project.name }
    }
}

impl Project {
    /// The stdout of a shell line, which must exit with 0.
    pub async fn run(&self, command: &str) -> String {
        let result = self.exec(command).await;
        assert_eq!(result.exit.exit_code, 0, "`{command}` failed: {result:#?}");
        result.stdout
    }

    pub async fn exec(&self, command: &str) -> ExecResult {
        let exec = Exec { command: command.into(), ..Exec::default() };
        self.api.exec(&exec).await.unwrap_or_else(|error| panic!("`{command}`: {error:?}"))
    }

    pub async fn state(&self) -> State {
        self.api.get().await.expect("the project exists").sandbox.state
    }
}

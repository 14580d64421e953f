//! The tools that an outside agent has beside those of a project: finding one, making one, its
//! power menu and its links.

use sablon_accounts::Caller;
use sablon_projects::Project;
use sablon_protocol::{
    Result,
    api::{self, Cause, GitImport, NewProject, NewRemote, ProjectFilter},
};
use sablon_sandboxes::Request;
use sablon_tools::{Description, Object, parse};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::door::{Door, no_tool, of_a_project};

/// List the projects, with the state of each one's sandbox.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct List {
    /// Begin after this name.
    after: Option<String>,
}

/// Make a project. Its sandbox starts when it is first used.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Create {
    name: String,
    /// An app that already runs: vite-react, next, fastapi or static. With none, it is empty.
    starter: Option<String>,
    /// In place of a starter: the HTTPS address of a public Git repository to begin with.
    repository: Option<String>,
}

/// Start, pause, restart, turn off or archive the sandbox, all of which keep its files; or delete
/// every file for good.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Power {
    action: Action,
    /// For `delete`: the project's exact name, once the user has agreed.
    confirm: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Start,
    Pause,
    Restart,
    Stop,
    Archive,
    Delete,
}

/// Get a private link that opens the running app in the user's browser.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Link {
    /// That of the `dev` service by default.
    port: Option<u16>,
}

pub(crate) fn descriptions() -> [Description; 4] {
    [
        Description::of::<List>("list_projects", true),
        Description::of::<Create>("create_project", false),
        of_a_project(Description::of::<Power>("power", false)),
        of_a_project(Description::of::<Link>("preview_link", true)),
    ]
}

impl Door {
    pub(crate) async fn call_on_projects(
        &self,
        caller: &Caller,
        tool: &str,
        mut arguments: Object,
    ) -> Result<String> {
        match tool {
            "list_projects" => self.list(caller, parse(arguments)?).await,
            "create_project" => {
                let Create { name, starter, repository } = parse(arguments)?;
                let new = NewProject { name, starter, ..NewProject::default() };
                let Some(url) = repository else {
                    return Ok(summary(&self.projects.create(caller, new, None).await?));
                };
                let remote = NewRemote { url, ..NewRemote::default() };
                let from = GitImport { project: new, remote, branch: None };
                Ok(summary(&self.projects.import_repository(caller, from).await?))
            }
            "power" => power(&self.project(caller, &mut arguments).await?, parse(arguments)?).await,
            "preview_link" => {
                let project = self.project(caller, &mut arguments).await?;
                let port = project.preview_port_for(caller, parse::<Link>(arguments)?.port).await?;
                Ok(self.gateway.preview(caller, project.id(), port).link)
            }
            _ => Err(no_tool(tool)),
        }
    }

    async fn list(&self, caller: &Caller, List { after }: List) -> Result<String> {
        let page =
            self.projects.list(caller, ProjectFilter { after, ..Default::default() }).await?;
        let more = page.next.map(|last| format!("[There are more after {last:?}.]"));
        let lines: Vec<_> = page.items.iter().map(summary).chain(more).collect();
        Ok(if lines.is_empty() { "There are no projects.".into() } else { lines.join("\n") })
    }
}

async fn power(project: &Project, Power { action, confirm }: Power) -> Result<String> {
    let request = match action {
        Action::Start => Request::Work,
        Action::Pause => Request::Pause,
        Action::Restart => Request::Restart,
        Action::Stop => Request::Stop,
        Action::Archive => Request::Archive,
        Action::Delete => {
            project.require_confirmation(confirm.as_deref()).map(|()| Request::Delete)?
        }
    };
    Ok(summary(&project.describe_with(&*project.sandbox.request(request, Cause::Request).await?)))
}

pub(crate) fn summary(api::Project { id, name, sandbox, .. }: &api::Project) -> String {
    let warnings = sandbox.warnings.iter().map(|warning| &warning.message);
    let notes = sandbox.failure.iter().map(|failure| &failure.message).chain(warnings);
    notes
        .fold(format!("{name} ({id}) is {}.", sandbox.state), |line, note| format!("{line} {note}"))
}

//! A project, with the short calls that most tests need.

use sablon_client::ProjectClient;
use sablon_protocol::{
    Id,
    api::{Cause, Exec, ExecResult, NewProject, SandboxView, State, StateEvent},
};

use crate::{Sablon, eventually};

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
        self.existing(self.client.create_project(&new).await.expect("the project is made"))
    }

    pub fn existing(&self, project: sablon_protocol::api::Project) -> Project {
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
        self.view().await.state
    }

    pub async fn view(&self) -> SandboxView {
        self.api.get().await.expect("the project exists").sandbox
    }

    /// Waits until no transition is under way, riding out a server that is starting again.
    pub async fn settled(&self) -> SandboxView {
        let is_settled = |it: &SandboxView| it.operation.is_none() && !it.actions.is_empty();
        self.until("the sandbox has settled", is_settled).await
    }

    pub async fn reaches(&self, state: State) -> SandboxView {
        let what = format!("{} is {state}", self.name);
        self.until(&what, |view| view.state == state && view.operation.is_none()).await
    }

    /// Waits for a view of which this holds.
    pub async fn until(&self, what: &str, holds: impl Fn(&SandboxView) -> bool) -> SandboxView {
        let mut found = None;
        eventually(what, async || {
            found = self.api.get().await.ok().map(|project| project.sandbox).filter(&holds);
            found.is_some()
        })
        .await;
        found.expect("it was found")
    }

    /// Its changes of state, oldest first.
    pub async fn timeline(&self) -> Vec<StateEvent> {
        let page = self.api.timeline(1000).await.expect("there is a timeline");
        assert_eq!(page.next, None, "the timeline has more than one page");
        page.items.into_iter().rev().collect()
    }

    /// The ledger must agree with the timeline. The sandbox must not be running.
    pub async fn is_billed_for_running_alone(&self, sablon: &Sablon) {
        // The two clocks are not read at the very same moment.
        let (mut least, mut most) = (-75, 75);
        for pair in self.timeline().await.windows(2) {
            if pair[0].sandbox.state == State::Running {
                let span = pair[1].at.duration_since(pair[0].at).as_millis();
                // A container that ended unseen is billed only for as long as it was known to run.
                let is_seen_to_end = pair[1].sandbox.cause != Cause::Recovery;
                // Each clock is rounded to the millisecond, at each end of a span.
                least += if is_seen_to_end { span - 2 } else { 0 };
                most += span + 2;
            }
        }
        let usage = sablon.client.usage(Some(self.id.as_str()), &Default::default()).await;
        let billed = usage.expect("there is usage").total.running_ms.into();
        assert!((least..=most).contains(&billed), "{billed} ms are billed, not {least} to {most}");
    }
}

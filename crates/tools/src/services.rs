//! Services, and their logs.

use bytes::Bytes;
use futures::{Stream, TryStreamExt};
use sablon_projects::Project;
use sablon_protocol::{
    Code, Result, Slug,
    api::{NewService, Service},
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Call;

/// List, add or control the commands that the sandbox keeps running, such as a dev server. It
/// answers with every service's state.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Manage {
    action: Action,
    /// `dev` by default.
    name: Option<String>,
    /// For `add`: a shell line that stays in the foreground.
    command: Option<String>,
    /// For `add`: the port that it listens on, which it is given as $PORT.
    port: Option<u16>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    List,
    Add,
    Start,
    Stop,
    Restart,
    Remove,
}

impl Call for Manage {
    const NAME: &str = "manage_service";

    async fn run(self, project: &Project) -> Result<String> {
        let (sandbox, name) = (&project.sandbox, named(self.name)?);
        match self.action {
            Action::List => {}
            Action::Add => {
                let command =
                    self.command.ok_or(Code::InvalidRequest.because("`add` needs a `command`."))?;
                _ = sandbox.put_service(name, NewService { command, port: self.port }).await?;
            }
            Action::Start => _ = sandbox.start_service(name).await?,
            Action::Stop => _ = sandbox.stop_service(name).await?,
            Action::Restart => _ = sandbox.restart_service(name).await?,
            Action::Remove => sandbox.remove_service(name).await?,
        }
        let lines: Vec<_> = sandbox.services().await?.iter().map(describe).collect();
        Ok(if lines.is_empty() { "There are no services.".into() } else { lines.join("\n") })
    }
}

fn describe(Service { status, command, port }: &Service) -> String {
    let port = port.map(|port| format!(" on port {port}")).unwrap_or_default();
    format!(
        "{} is {}{port}: {}",
        status.name,
        status.state,
        command.lines().next().unwrap_or_default()
    )
}

/// Read the end of a service's log. `setup` and `install` have logs too.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ReadLog {
    /// `dev` by default.
    name: Option<String>,
    /// 100 by default.
    lines: Option<usize>,
}

impl Call for ReadLog {
    const NAME: &str = "read_log";
    const IS_READ_ONLY: bool = true;

    async fn run(self, project: &Project) -> Result<String> {
        end_of_log(project, named(self.name)?, self.lines.unwrap_or(100)).await
    }
}

pub(crate) async fn end_of_log(project: &Project, service: Slug, lines: usize) -> Result<String> {
    last_lines(project.sandbox.log(service, 0, false).await?.1, lines).await
}

pub async fn last_lines(log: impl Stream<Item = Result<Bytes>>, lines: usize) -> Result<String> {
    let log = log.try_collect::<Vec<_>>().await?.concat();
    let log = String::from_utf8_lossy(&log);
    let mut last: Vec<_> = log.lines().rev().take(lines).collect();
    last.reverse();
    Ok(if last.is_empty() { "The log is empty.".into() } else { last.join("\n") })
}

fn named(name: Option<String>) -> Result<Slug> {
    name.as_deref().unwrap_or("dev").parse()
}

//! Showing a project and its sandbox's state.

use anyhow::{Result, bail};
use console::Style;
use futures::TryStreamExt;
use jiff::tz::TimeZone;
use sablon_client::Client;
use sablon_protocol::api::{Operation, Project, SandboxView, State};

use super::{
    Target,
    output::{harmless, waiting},
    table::{Cell, table},
};

pub(super) async fn status(client: Client, target: Target) -> Result<()> {
    let project = client.project(target.project).get().await?;
    target.format.record(&project, describe(&project))
}

pub(super) async fn open(client: Client, target: Target) -> Result<()> {
    let project = opened(&client, &target.project).await?;
    target.format.record(&project, describe(&project))
}

/// Opening leaves a failed sandbox as it is, so that the reason is seen: here, as the error.
pub(super) async fn opened(client: &Client, name: &str) -> Result<Project> {
    let project = waiting(format!("Opening {name}"), client.project(name).open()).await?;
    if let Some(failure) = &project.sandbox.failure {
        bail!("{} `sablon start {}` tries again.", failure.message, typed_name(&project));
    }
    Ok(project)
}

pub(super) async fn events(client: Client, target: Target) -> Result<()> {
    let project = client.project(target.project);
    let mut events = project.events(None).await?;
    while let Some(event) = events.try_next().await? {
        let time = event.at.to_zoned(TimeZone::system()).strftime("%F %T%.3f");
        let mut line = format!("{}  {}", Cell::dim(time), badge(&event.sandbox));
        if let Some(failure) = &event.sandbox.failure {
            line = format!("{line}  {}", harmless(&failure.message));
        }
        target.format.event(&event, line)?;
    }
    // The stream ends with the project or with the server, and this says which.
    project.get().await?;
    bail!("The server ended the stream of events.")
}

/// The state, with the longer work or the failure that goes with it.
pub(super) fn badge(sandbox: &SandboxView) -> Cell {
    let style = match sandbox.state {
        State::Running => Style::new().green(),
        State::Starting | State::Waking | State::Pausing => Style::new().yellow(),
        State::Paused => Style::new().blue(),
        State::Failed => Style::new().red(),
        State::NotStarted | State::Off => Style::new(),
    };
    let aside = match (sandbox.operation, &sandbox.failure) {
        (Some(Operation::SettingUp), _) => " (setting up)".into(),
        (Some(Operation::Stopping), _) => " (stopping)".into(),
        (Some(Operation::Deleting), _) => " (deleting)".into(),
        (None, Some(failure)) => format!(" ({})", failure.reason),
        (None, None) => String::new(),
    };
    Cell::styled(format_args!("{}{aside}", sandbox.state), style)
}

/// What names the project in a command that can be pasted: its id, if its name needs quotes.
pub(super) fn typed_name(project: &Project) -> &str {
    let is_plain = |symbol: char| symbol.is_alphanumeric() || "-_.".contains(symbol);
    if project.name.chars().all(is_plain) && !project.name.starts_with(['-', '.']) {
        &project.name
    } else {
        project.id.as_str()
    }
}

fn describe(project: &Project) -> String {
    let Project { sandbox, limits, .. } = project;
    let list = |items: &[String]| (!items.is_empty()).then(|| Cell::new(items.join(", ")));
    let labels: Vec<_> =
        project.labels.iter().map(|(key, value)| format!("{key}={value}")).collect();
    let fields = [
        ("Name", Some(Cell::styled(&project.name, Style::new().bold()))),
        ("ID", Some(Cell::new(&project.id))),
        ("State", Some(badge(sandbox))),
        ("Failure", sandbox.failure.as_ref().map(|failure| Cell::new(&failure.message))),
        ("Starter", project.starter.as_ref().map(Cell::new)),
        ("Image", project.image.as_ref().map(Cell::new)),
        ("Memory", Some(size(limits.memory_mb))),
        ("CPUs", Some(Cell::new(limits.cpus))),
        ("Disk", Some(size(limits.disk_mb))),
        ("Setup", project.setup.as_ref().map(Cell::new)),
        ("Variables", list(&project.env)),
        ("Labels", list(&labels)),
        ("Created", Some(Cell::age(project.created_at))),
    ];
    table(fields.into_iter().filter_map(|(name, value)| Some([Cell::dim(name), value?])))
}

fn size(megabytes: u32) -> Cell {
    match megabytes % 1024 {
        0 => Cell::new(format_args!("{} GB", megabytes / 1024)),
        _ => Cell::new(format_args!("{megabytes} MB")),
    }
}

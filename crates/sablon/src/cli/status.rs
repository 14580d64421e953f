//! Showing a project and its sandbox's state.

use anyhow::{Result, bail};
use clap::Args;
use console::Style;
use futures::{StreamExt, TryStreamExt, stream};
use indicatif::HumanBytes;
use jiff::tz::TimeZone;
use sablon_client::{Client, ProjectClient};
use sablon_protocol::api::{OperationView, Project, SandboxView, State, StateEvent};

use super::{
    Target,
    output::{harmless, hint, waiting_with_news},
    policies::describe_outbound,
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
    let handle = client.project(name);
    let project = following(&handle, format!("Opening {name}"), handle.open()).await?;
    warn(&project);
    if let Some(failure) = &project.sandbox.failure {
        bail!("{} `sablon start {}` tries again.", failure.message, typed_name(&project));
    }
    Ok(project)
}

pub(super) async fn events(client: Client, target: Target) -> Result<()> {
    let project = client.project(target.project);
    let mut events = project.events(None).await?;
    while let Some(event) = events.try_next().await? {
        target.format.event(&event, table([event_row(&event)]))?;
    }
    // The stream ends with the project or with the server, and this says which.
    project.get().await?;
    bail!("The server ended the stream of events.")
}

#[derive(Args)]
pub(crate) struct Timeline {
    #[command(flatten)]
    target: Target,
    /// How many changes to show
    #[arg(short = 'n', long, default_value_t = 30)]
    limit: u32,
}

pub(super) async fn timeline(client: Client, Timeline { target, limit }: Timeline) -> Result<()> {
    let mut events = client.project(target.project).timeline(limit).await?.items;
    events.reverse();
    target.format.list(&events, "", ["TIME", "STATE", "CAUSE", ""], event_row)
}

fn event_row(StateEvent { at, sandbox, .. }: &StateEvent) -> [Cell; 4] {
    let time = at.to_zoned(TimeZone::system()).strftime("%F %T%.3f");
    let failure = sandbox.failure.as_ref().map_or("", |failure| &failure.message);
    [Cell::dim(time), badge(sandbox), Cell::dim(sandbox.cause), Cell::new(failure)]
}

/// Waits for a request, showing the sandbox's longer work meanwhile.
pub(super) async fn following<T>(
    project: &ProjectClient,
    doing: String,
    request: impl Future<Output = T>,
) -> T {
    let events = stream::once(project.events(None)).try_flatten();
    let news = events.filter_map(async |event| event.ok()?.sandbox.operation.map(operation));
    waiting_with_news(doing, news, request).await
}

pub(super) fn warn(project: &Project) {
    for warning in &project.sandbox.warnings {
        hint(format_args!("warning: {}", harmless(&warning.message)));
    }
}

fn operation(OperationView { kind, progress }: OperationView) -> String {
    let percent = progress.and_then(|progress| progress.percent()).map(|it| format!(" {it}%"));
    kind.to_string().replace('_', " ") + &percent.unwrap_or_default()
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
        (Some(work), _) => format!(" ({})", operation(work)),
        (None, Some(failure)) => format!(" ({})", failure.reason),
        (None, None) if sandbox.archived => " (archived)".into(),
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

pub(super) fn describe(project: &Project) -> String {
    let Project { sandbox, limits, .. } = project;
    let list = |items: &[String]| (!items.is_empty()).then(|| Cell::new(items.join(", ")));
    let labels: Vec<_> =
        project.labels.iter().map(|(key, value)| format!("{key}={value}")).collect();
    let warnings: Vec<_> = sandbox.warnings.iter().map(|it| it.message.as_str()).collect();
    let archive = project.archive.as_ref();
    let install = archive
        .and_then(|archive| archive.contents.install.as_ref())
        .map(|_| "worked out from the files");
    let fields = [
        ("Name", Some(Cell::styled(&project.name, Style::new().bold()))),
        ("ID", Some(Cell::new(&project.id))),
        ("State", Some(badge(sandbox))),
        ("Failure", sandbox.failure.as_ref().map(|failure| Cell::new(&failure.message))),
        ("Warning", (!warnings.is_empty()).then(|| Cell::new(warnings.join(" ")))),
        ("Pauses", sandbox.pauses_at.map(Cell::age)),
        ("Archives", sandbox.archives_at.map(Cell::age)),
        (
            "Lifetime",
            project
                .lifetime
                .map(|it| Cell::new(format_args!("{} {}", it.then, Cell::age(it.ends_at)))),
        ),
        ("Outbound", describe_outbound(&project.outbound).map(Cell::new)),
        (
            "Ports",
            project.public_ports.then(|| Cell::new("open to anyone who knows their address")),
        ),
        ("Starter", project.starter.as_ref().map(Cell::new)),
        ("Image", project.image.as_ref().map(Cell::new)),
        ("Memory", Some(size(limits.memory_mb))),
        ("CPUs", Some(Cell::new(limits.cpus))),
        ("Disk", Some(size(limits.disk_mb))),
        ("Setup", project.setup.as_ref().map(Cell::new)),
        ("Install", project.install.as_deref().or(install).map(Cell::new)),
        ("Keeps", list(&project.keep)),
        (
            "Archive",
            archive.map(|it| {
                Cell::new(format_args!(
                    "{}, {} entries",
                    HumanBytes(it.zip_bytes),
                    it.contents.entries
                ))
            }),
        ),
        ("Left out", archive.and_then(|archive| list(&archive.contents.left_out))),
        ("Skipped", archive.and_then(|archive| list(&archive.contents.skipped))),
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

//! Versions of the code.

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use console::style;
use sablon_client::{Client, ProjectClient};
use sablon_protocol::{
    Id,
    api::{Diff, Version},
};

use super::{
    output::{Format, harmless, waiting},
    table::Cell,
};

pub(super) const EXAMPLES: &str = "Examples:
  sablon versions shop
  sablon versions shop save 'Before the new cart'
  sablon versions shop diff                  # what the current version changed
  sablon versions shop restore k3v9x2m7q1ab";

#[derive(Args)]
pub(crate) struct Versions {
    /// The project's name or id
    project: String,
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    format: Format,
}

#[derive(Subcommand)]
enum Action {
    /// List the versions, the newest first, without starting the sandbox
    #[command(alias = "ls")]
    List,
    /// Save the code as it is now
    Save { label: Option<String> },
    /// Show what a version changed
    Diff {
        /// [default: the current one]
        version: Option<Id>,
        /// Compare with this version, instead of the one before
        #[arg(long, value_name = "VERSION")]
        from: Option<Id>,
    },
    /// Go back to a version, or forward, after saving the present
    Restore { version: Id },
    /// Remove a version, and free the room that it alone takes
    Remove { version: Id },
}

pub(super) async fn versions(client: Client, args: Versions) -> Result<()> {
    let (project, format) = (client.project(&args.project), args.format);
    let current = async || anyhow::Ok(project.versions().await?.into_iter().find(|it| it.current));
    match args.action.unwrap_or(Action::List) {
        Action::List => {
            let header = ["ID", "SAVED", "KIND", "CHANGED", "LABEL"];
            format.list(&project.versions().await?, "No versions yet.", header, row)
        }
        Action::Save { label } => {
            let before = current().await?.map(|version| version.id);
            let version =
                waiting("Saving", project.save_version(&label.unwrap_or_default())).await?;
            for path in &version.too_large {
                format.hint(format_args!("Too large for a version: {}", harmless(path)));
            }
            let is_new = before.as_ref() != Some(&version.id);
            let news = if is_new { "Saved" } else { "Nothing has changed since" };
            format.record(&version, format_args!("{news} version {}.", version.id))
        }
        Action::Diff { version, from } => {
            let version = match version {
                Some(version) => version,
                None => current().await?.context("There is no current version.")?.id,
            };
            let diff = waiting("Comparing", project.diff(from.as_ref(), &version)).await?;
            format.record(&diff, patch(&diff))
        }
        Action::Restore { version } => restore(&project, &version, format).await,
        Action::Remove { version } => {
            waiting("Removing", project.remove_version(&version)).await?;
            format.hint("Removed.");
            Ok(())
        }
    }
}

pub(super) async fn restore(project: &ProjectClient, version: &Id, format: Format) -> Result<()> {
    let restored = waiting("Restoring", project.restore_version(version)).await?;
    format.record(&restored, format_args!("The code is now at version {version}."))?;
    for path in &restored.kept {
        format.hint(format_args!("Left as it is: {}", harmless(path)));
    }
    format.hint(format_args!("To undo this, restore {}.", restored.previous.id));
    Ok(())
}

fn row(version: &Version) -> [Cell; 5] {
    let mark = if version.current { " *" } else { "" };
    [
        Cell::new(format_args!("{}{mark}", version.id)),
        Cell::age(version.created_at),
        Cell::new(version.kind.in_words()),
        Cell::new(version.changed),
        Cell::new(&version.label),
    ]
}

fn patch(diff: &Diff) -> String {
    let text = diff.to_string();
    // By pieces, since tabs are a file's own.
    let lines = text.lines().map(|line| Vec::from_iter(line.split('\t').map(harmless)).join("\t"));
    let coloured = lines.map(|line| match line.chars().next() {
        Some('+') => style(line).green(),
        Some('-') => style(line).red(),
        Some('@') => style(line).cyan(),
        _ => style(line),
    });
    Vec::from_iter(coloured.map(|line| line.to_string())).join("\n")
}

//! Looking at and rearranging a workspace's files.

use anyhow::{Result, bail};
use clap::{Args, Subcommand};
use console::Style;
use futures::TryStreamExt;
use indicatif::HumanBytes;
use sablon_client::Client;
use sablon_protocol::api::{ChangeKind, Entry, EntryKind, Match, Move, Search};

use super::{
    Target,
    output::{Format, harmless, hint, waiting},
    table::Cell,
};

pub(super) const HELP: &str = "\
Paths are relative to /workspace. `sablon cp` reads and writes files.

Examples:
  sablon files ls shop src
  sablon files search shop useState --glob '*.tsx'
  sablon files watch shop --json";

#[derive(Args)]
pub(crate) struct Files {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// List a folder
    #[command(alias = "list")]
    Ls(Place),
    /// Move or rename a file or a folder
    Mv {
        /// The project's name or id
        project: String,
        /// Its present path
        from: String,
        /// Its new path
        to: String,
        /// Replace a file that is already there
        #[arg(short, long)]
        force: bool,
    },
    /// Remove files, or folders with all that they hold
    Rm {
        /// The project's name or id
        project: String,
        /// What to remove
        #[arg(required = true)]
        paths: Vec<String>,
    },
    /// Search text files, except .git, node_modules and what .gitignore names
    Search(Query),
    /// Print each change as it happens
    Watch(Place),
}

#[derive(Args)]
struct Place {
    #[command(flatten)]
    target: Target,
    /// A folder [default: the workspace]
    path: Option<String>,
}

#[derive(Args)]
struct Query {
    /// The project's name or id
    project: String,
    /// The text to find
    query: String,
    /// A folder or a file [default: the workspace]
    path: Option<String>,
    /// Read the query as a regular expression
    #[arg(short = 'E', long)]
    regex: bool,
    /// Tell capitals from small letters
    #[arg(short = 's', long)]
    case_sensitive: bool,
    /// Only files that match, such as '*.tsx'
    #[arg(short, long)]
    glob: Option<String>,
    /// At most this many matches [default: 200]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<u32>,
    #[command(flatten)]
    format: Format,
}

pub(super) async fn files(client: Client, Files { action }: Files) -> Result<()> {
    match action {
        Action::Ls(place) => ls(client, place).await,
        Action::Mv { project, from, to, force } => {
            Ok(client.project(project).move_file(&Move { from, to, overwrite: force }).await?)
        }
        Action::Rm { project, paths } => {
            for path in paths {
                waiting(format!("Removing {path}"), client.project(&project).delete_file(&path))
                    .await?;
            }
            Ok(())
        }
        Action::Search(query) => search(client, query).await,
        Action::Watch(place) => watch(client, place).await,
    }
}

async fn ls(client: Client, Place { target, path }: Place) -> Result<()> {
    let listing = client.project(target.project).list_folder(&path.unwrap_or_default()).await?;
    let header = ["MODE", "SIZE", "MODIFIED", "NAME"];
    target.format.list(&listing.items, "The folder is empty.", header, row)?;
    if listing.truncated {
        hint("The folder holds more than can be listed.");
    }
    Ok(())
}

fn row(entry: &Entry) -> [Cell; 4] {
    let (mark, style) = match entry.kind {
        EntryKind::Folder => ("/", Style::new().blue()),
        EntryKind::Link => ("@", Style::new().cyan()),
        EntryKind::File | EntryKind::Other => ("", Style::new()),
    };
    [
        Cell::dim(format_args!("{:03o}", entry.mode)),
        Cell::or_dash((entry.kind == EntryKind::File).then_some(HumanBytes(entry.size))),
        Cell::age(entry.modified_at),
        Cell::styled(format_args!("{}{mark}", entry.name), style),
    ]
}

async fn search(client: Client, args: Query) -> Result<()> {
    let Query { project, query, path, regex, case_sensitive, glob, limit, format } = args;
    let search =
        Search { query, path: path.unwrap_or_default(), regex, case_sensitive, glob, limit };
    let matches = waiting("Searching", client.project(project).search(&search)).await?;
    let lines = matches.items.iter().map(|Match { path, line, text }| {
        let path = Cell::styled(path, Style::new().magenta());
        format!("{path}:{}:{}", Cell::dim(line), harmless(&text.replace('\t', "    ")))
    });
    format.lines(&matches.items, "Nothing matches.", lines.collect::<Vec<_>>().join("\n"))?;
    if matches.truncated {
        hint("There are more matches. Narrow the search, or raise --limit.");
    }
    Ok(())
}

async fn watch(client: Client, Place { target, path }: Place) -> Result<()> {
    super::status::opened(&client, &target.project).await?;
    let mut changes = client.project(target.project).watch(&path.unwrap_or_default()).await?;
    hint("Watching. Ctrl-C stops.");
    while let Some(change) = changes.try_next().await? {
        let kind = match change.kind {
            ChangeKind::Created => Cell::styled("created ", Style::new().green()),
            ChangeKind::Modified => Cell::styled("modified", Style::new().yellow()),
            ChangeKind::Removed => Cell::styled("removed ", Style::new().red()),
            ChangeKind::Overflow => Cell::new("overflow"),
        };
        target.format.event(&change, format_args!("{kind}  {}", harmless(&change.path)))?;
    }
    bail!("The watch ended, since the sandbox or the server stopped.")
}

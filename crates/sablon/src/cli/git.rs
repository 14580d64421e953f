//! A project's own Git repository, and its remote.

use anyhow::Result;
use clap::{Args, Subcommand};
use sablon_client::Client;
use sablon_protocol::api::{GitAction, GitStatus, NewRemote, Remote};
use url::Url;

use super::output::{Format, harmless, waiting};

pub(super) const HELP: &str = "\
A token is read from SABLON_GIT_TOKEN, which keeps it out of the process list.

Examples:
  SABLON_GIT_TOKEN=… sablon git shop connect https://github.com/me/shop
  sablon git shop connect git@github.com:me/shop.git     # prints the key to add
  sablon git shop commit -m 'Add the cart'
  sablon git shop push";

#[derive(Args)]
pub(crate) struct Git {
    /// The project's name or id
    project: String,
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    format: Format,
}

#[derive(Subcommand)]
enum Action {
    /// Show the branch, the changes, and whether any work exists nowhere else
    Status,
    /// Connect a repository, in place of any other
    Connect {
        /// https://host/path, or git@host:path
        #[arg(value_name = "URL")]
        address: String,
        /// For a server that checks the name that goes with the token
        #[arg(long)]
        username: Option<String>,
    },
    /// Show the repository that is connected, and the project's key
    Remote,
    /// Forget the repository's credentials
    Disconnect,
    /// Commit every change, but for untracked .env files, databases and installed packages
    Commit {
        #[arg(short, long)]
        message: String,
    },
    /// Push the present branch; it is never forced
    Push,
    /// Merge the remote's branch, unless that conflicts
    Pull,
    /// Learn what the remote has
    Fetch,
    /// Switch to a branch, or list them
    Branch {
        name: Option<String>,
        /// Make it
        #[arg(short, long, requires = "name")]
        create: bool,
    },
}

pub(super) fn remote_at(url: String, username: Option<String>) -> NewRemote {
    // One that is left in the shell for another repository is no mistake, and must not go to this one.
    let needs_one = Url::parse(url.trim()).is_ok_and(|url| {
        url.scheme().starts_with("http") && url.username().is_empty() && url.password().is_none()
    });
    let token = std::env::var("SABLON_GIT_TOKEN").ok().filter(|_| needs_one);
    NewRemote { url, token, username }
}

pub(super) async fn git(client: Client, Git { project, action, format }: Git) -> Result<()> {
    let project = client.project(project);
    let show = |status: GitStatus| format.record(&status, lines(status.to_string().lines()));
    let (doing, action) = match action.unwrap_or(Action::Status) {
        Action::Status => return show(project.git_status().await?),
        Action::Branch { name: None, .. } => {
            let branches = project.git_status().await?.branches;
            let text = lines(branches.iter().map(String::as_str));
            return format.lines(&branches, "There are no branches yet.", text);
        }
        Action::Connect { address, username } => {
            let remote =
                waiting("Connecting", project.connect(&remote_at(address, username))).await?;
            return show_remote(Some(remote), format);
        }
        Action::Remote => return show_remote(project.remote().await?, format),
        Action::Disconnect => {
            project.disconnect().await?;
            return show_remote(None, format);
        }
        Action::Commit { message } => ("Committing", GitAction::Commit { message }),
        Action::Push => ("Pushing", GitAction::Push),
        Action::Pull => ("Pulling", GitAction::Pull),
        Action::Fetch => ("Fetching", GitAction::Fetch),
        Action::Branch { name: Some(branch), create } => {
            ("Switching", GitAction::Switch { branch, create })
        }
    };
    show(waiting(doing, project.git(&action)).await?)
}

fn show_remote(remote: Option<Remote>, format: Format) -> Result<()> {
    let Some(Remote { url, public_key, .. }) = &remote else {
        return format.record(&remote, "No repository is connected.");
    };
    let Some(key) = public_key else {
        return format.record(&remote, format_args!("Connected to {}.", harmless(url)));
    };
    format.hint(format_args!("Give {} this key, as a deploy key that may write:", harmless(url)));
    format.record(&remote, key)
}

pub(super) fn lines<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    Vec::from_iter(lines.map(harmless)).join("\n")
}

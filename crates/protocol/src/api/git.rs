//! A project's own Git repository, and the remote that it is connected to.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{FileStatus, NewProject};

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewRemote {
    /// `https://…`, `ssh://…` or `git@host:path`. For SSH, Sablon makes a key.
    pub url: String,
    /// For HTTPS. It is never shown again.
    pub token: Option<String>,
    /// For a server that checks the name that goes with the token.
    pub username: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Remote {
    pub url: String,
    pub has_token: bool,
    /// To be added to the repository, as a deploy key that may write.
    pub public_key: Option<String>,
    /// The SSH server's, from the first time that it answered. Any other is refused.
    pub host_key: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct GitConnection {
    pub remote: Option<Remote>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct GitImport {
    pub project: NewProject,
    pub remote: NewRemote,
    /// By default, the remote's own.
    pub branch: Option<String>,
}

/// The remote is as it was at the last fetch, pull or push.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct GitStatus {
    /// Null with no repository, or on no branch.
    pub branch: Option<String>,
    /// Here or on the remote.
    pub branches: Vec<String>,
    /// What a commit would take.
    pub changes: Vec<GitChange>,
    /// How many more changes there are than are listed.
    pub unlisted: u64,
    /// Commits, of any branch, that no remote has.
    pub unpushed: u64,
    /// Commits of this branch that only the remote has.
    pub behind: u64,
    /// Whether all of the code is on a remote.
    pub is_safe: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct GitChange {
    pub path: String,
    pub status: FileStatus,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
pub enum GitAction {
    /// Learns what the remote has, and changes no file that exists.
    Fetch,
    /// Of every change, but for untracked `.env` files, databases and installed packages.
    Commit { message: String },
    /// The present branch, to the one of the same name. It is never forced.
    Push,
    /// Merges the remote's branch, unless that conflicts.
    Pull,
    Switch {
        branch: String,
        #[serde(default)]
        create: bool,
    },
}

impl fmt::Display for GitStatus {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { unpushed, behind, unlisted, .. } = self;
        match &self.branch {
            Some(branch) => {
                write!(out, "On {branch}. Commits to push: {unpushed}; to pull: {behind}.")?
            }
            None => write!(out, "On no branch.")?,
        }
        for GitChange { path, status } in &self.changes {
            write!(out, "\n  {:8}  {path}", format!("{status:?}").to_lowercase())?;
        }
        if *unlisted > 0 {
            write!(out, "\n  and {unlisted} more")?;
        }
        match self.is_safe {
            true => write!(out, "\nAll of the code is on a remote."),
            false => write!(out, "\nThere is work here that exists nowhere else."),
        }
    }
}

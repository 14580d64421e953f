//! Which files are a project's code, and the ways to make a project from files that exist.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// What a download holds, and a publish takes.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct CodeSummary {
    pub files: u64,
    pub bytes: u64,
    /// In order of path. A folder stands for all that it holds, but for files that Git tracks.
    pub left_out: Vec<LeftOut>,
    /// How many more are left out than are listed.
    pub unlisted: u64,
    /// Databases that are among the files.
    pub databases: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub struct LeftOut {
    /// A folder's ends with a slash.
    pub path: String,
    pub reason: Omission,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Omission {
    /// An install makes it again.
    Installed,
    Git,
    /// A `.gitignore` names it.
    Ignored,
    /// It is a `.env` file.
    Secrets,
    /// It is a socket or a pipe.
    Special,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Duplicate {
    /// By default, the original's with `copy` after it.
    pub name: Option<String>,
}

/// Carries a whole `NewProject`, as percent-encoded JSON, beside a body that is a zip.
pub const PROJECT_HEADER: &str = "X-Sablon-Project";

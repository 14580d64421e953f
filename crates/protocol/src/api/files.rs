//! The workspace's files. Every path is relative to `/workspace`.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Entry {
    pub name: String,
    pub kind: EntryKind,
    pub size: u64,
    /// The permission bits.
    pub mode: u32,
    pub modified_at: Timestamp,
    /// Changes whenever the file does. In quotes, it is the file's `ETag`.
    #[serde(default)]
    #[schema(required)]
    pub version: String,
}

/// What must be at a path for a write to go ahead.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Precondition {
    #[default]
    None,
    Absent,
    Present,
    /// A file whose [`Entry::version`] is one of these.
    Version(Vec<String>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum EntryKind {
    File,
    Folder,
    Link,
    Other,
}

/// A folder's entries, by name.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Listing {
    pub items: Vec<Entry>,
    /// There are more: ask again with the last name as `after`.
    pub truncated: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Move {
    pub from: String,
    pub to: String,
    /// Replace a file that is already at `to`.
    #[serde(default)]
    pub overwrite: bool,
}

/// Looks through text files, except `.git`, `node_modules` and what `.gitignore` names.
#[derive(Debug, Clone, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Search {
    pub query: String,
    /// The folder or file to search; the whole workspace by default.
    #[serde(default)]
    pub path: String,
    /// Read the query as a regular expression.
    #[serde(default)]
    pub regex: bool,
    #[serde(default)]
    pub case_sensitive: bool,
    /// Only files that match, such as `*.tsx`.
    pub glob: Option<String>,
    /// At most this many matches: 200 by default, and up to 5,000.
    pub limit: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Matches {
    pub items: Vec<Match>,
    pub truncated: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Match {
    pub path: String,
    /// From 1.
    pub line: u64,
    /// The line, or the part around the match if it is long.
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Change {
    pub kind: ChangeKind,
    pub path: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Created,
    Modified,
    Removed,
    /// Changes came too fast to report. Anything under the path may differ.
    Overflow,
}

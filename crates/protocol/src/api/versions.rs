//! Versions of a project's code, and what differs between two of them.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Id;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Version {
    pub id: Id,
    pub kind: VersionKind,
    /// It may be empty.
    pub label: String,
    pub created_at: Timestamp,
    /// The version that the code was at before this one.
    pub parent: Option<Id>,
    /// Whether it is the one last saved or gone back to.
    pub current: bool,
    pub files: u64,
    /// How many files it added, changed or removed when it was saved.
    pub changed: u64,
    /// Files that it leaves out for their size.
    pub too_large: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum VersionKind {
    BeforeTurn,
    AfterTurn,
    #[default]
    Manual,
    BeforeRestore,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewVersion {
    /// One line of up to 200 characters. More is cut off.
    #[serde(default)]
    pub label: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Restored {
    pub version: Version,
    /// The code as it was just before. Restore this one to go forward again.
    pub previous: Version,
    /// Paths that differ from the version and were left alone, since what is there is not code,
    /// or was being changed.
    pub kept: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Diff {
    /// In order of path.
    pub files: Vec<FileDiff>,
    /// How many more files differ than are listed.
    pub unlisted: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct FileDiff {
    pub path: String,
    pub status: FileStatus,
    /// What it was and what it is, if that has changed.
    pub kinds: Option<[CodeKind; 2]>,
    pub added_lines: u64,
    pub removed_lines: u64,
    pub binary: bool,
    /// The hunks of a unified diff, without the lines that name the file.
    pub patch: String,
    /// Whether `patch` lacks some of the changes, or all.
    pub truncated: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FileStatus {
    Added,
    Modified,
    Removed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum CodeKind {
    File,
    Executable,
    Symlink,
}

impl VersionKind {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::BeforeTurn => "before a turn",
            Self::AfterTurn => "after a turn",
            Self::Manual => "on request",
            Self::BeforeRestore => "before going back",
        }
    }
}

/// As a unified diff, with a line in brackets for whatever that cannot show.
impl fmt::Display for Diff {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for file in &self.files {
            let side = |prefix, unless| match file.status == unless {
                true => "/dev/null".into(),
                false => format!("{prefix}/{}", file.path),
            };
            let (before, after) = (side("a", FileStatus::Added), side("b", FileStatus::Removed));
            write!(out, "--- {before}\n+++ {after}\n{}", file.patch)?;
            if let Some([before, after]) = file.kinds {
                writeln!(out, "[{before:?} became {after:?}]")?;
            }
            match (file.binary, file.truncated) {
                (true, _) => writeln!(out, "[Binary]")?,
                (_, true) => writeln!(out, "[The rest is too long to show]")?,
                _ => {}
            }
        }
        match self.unlisted {
            0 if self.files.is_empty() => writeln!(out, "[No file differs]"),
            0 => Ok(()),
            more => writeln!(out, "[{more} more files differ]"),
        }
    }
}

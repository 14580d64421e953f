//! What writing an archive, and unpacking one, have to tell.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Lists of paths stop at this many, since they are for people to read.
pub const MAX_LISTED: usize = 200;

/// What an archive holds, and what it does not.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Contents {
    pub entries: u64,
    /// The size of the files, before compression.
    pub bytes: u64,
    /// Folders that an install makes again, such as `workspace/node_modules`.
    pub left_out: Vec<String>,
    /// Sockets, which mean nothing without their process.
    pub skipped: Vec<String>,
    /// A shell script that makes the folders again, if any of them needs one.
    pub install: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Unpacked {
    pub contents: Contents,
    /// What could not be read. Only a salvage ever loses anything.
    pub lost: Vec<String>,
}

/// What to do about an archive that cannot be read whole.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reading {
    Whole,
    Salvage,
}

/// What the machine's worker tells the server as it works, each in a `Result`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Report<T> {
    Progress(Progress),
    Done(T),
}

/// How far a long operation has come, in bytes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Progress {
    pub done: u64,
    pub total: u64,
}

impl Progress {
    /// None until the total is known.
    pub fn percent(self) -> Option<u64> {
        self.done.saturating_mul(100).checked_div(self.total).map(|percent| percent.min(100))
    }
}

//! What the machine's worker does with a sandbox's code.

use serde::{Deserialize, Serialize};

use crate::{
    Id,
    api::{NewService, Version},
    archive::Contents,
};

/// Each variant names what its `Report::Done` carries.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Job {
    /// → the zip's data, then `()`
    Zip,
    /// → `CodeSummary`
    Summarise,
    /// What a commit must leave out, unless Git tracks it. → `Vec<String>`
    ListUncommittable,
    /// Fills in the version's counts. → `Option<Saved>`, which is none if the code is `parent`,
    /// unless it is to be saved `anyway`.
    Save { version: Version, parent: Option<Tree>, anyway: bool },
    /// Turns the code, which has just been saved as `from`, into `to`. Once begun, it is finished
    /// even if the server hangs up. → `Vec<String>`, the paths that were left alone
    Restore { from: Tree, to: Box<Saved>, undone: Vec<Tree> },
    /// → `Diff`
    Diff { from: Option<Tree>, to: Tree },
    /// Frees whatever only other versions hold. → `()`
    Prune { keep: Vec<(Id, Tree)> },
    /// Zips every file, for another sandbox to begin with. A zip that is passed may be anyone's.
    /// → the zip's data, then `Copied`
    Copy,
}

/// The Git id, in hex, of a version's files.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tree(pub String);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Saved {
    pub version: Version,
    pub tree: Tree,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Copied {
    pub contents: Contents,
    /// Scripts that install what the files came without, or what the copy leaves out.
    pub installs: Vec<String>,
    pub dev_server: Option<NewService>,
    /// As the files themselves tell them, the newest first.
    pub versions: Vec<Saved>,
}

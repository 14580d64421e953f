//! Files anywhere in a container, for programs that treat it as a whole machine.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::api::{Entry, EntryKind};

/// Extended attributes, by their whole names.
pub type Attributes = BTreeMap<String, String>;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Location {
    /// Who owns what is made. It limits nothing: the guest acts as root.
    pub user: String,
    /// Absolute, or from that user's home, with or without `~`.
    pub path: String,
}

/// Each variant names the `T` of the `Result<T>` that answers it, and what follows.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileAction {
    /// → `()`, then a body.
    Read,
    /// → `()`; then a body is taken. → `Details`
    Write(Attributes),
    /// → `Details`
    Describe,
    /// Each folder comes just before what it holds. → `Vec<Details>`
    List { depth: u32 },
    /// With its parents. → `Details`
    MakeFolder,
    /// → `Details`
    Move { to: String },
    /// What is not there is no error. → `()`
    Remove,
    /// → `()` once changes are noticed, then an `Event` for each.
    Watch(Watch),
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Watch {
    pub recursive: bool,
    pub with_details: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Details {
    pub entry: Entry,
    pub path: String,
    pub owner: String,
    pub group: String,
    /// Where a link leads, and what is there if anything is.
    pub link: Option<(String, Option<EntryKind>)>,
    /// Those in the `user` namespace.
    pub attributes: Attributes,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Event {
    pub kind: EventKind,
    /// From the folder that is watched.
    pub name: String,
    pub details: Option<Details>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    Created,
    Written,
    Removed,
    MovedAway,
    /// Its mode, owner, times or attributes.
    Touched,
    /// Changes came too fast to report.
    Overflow,
}

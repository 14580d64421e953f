//! The bodies of the HTTP API. Those that describe a sandbox's insides come from the guest as
//! they are, so they only grow, like its protocol.

mod access;
mod administration;
pub mod checks;
mod code;
mod conversation;
mod deployments;
mod domains;
mod files;
mod git;
mod images;
mod keys;
mod model;
mod people;
mod policies;
mod processes;
mod projects;
mod publishing;
mod sandbox;
mod services;
mod teams;
mod templates;
mod usage;
mod versions;
mod webhooks;

pub use self::{
    access::*, conversation::*, deployments::*, files::*, images::*, model::*, processes::*,
    projects::*, publishing::*, sandbox::*, services::*, usage::*,
};
pub use self::{administration::*, people::*, teams::*, webhooks::*};
pub use self::{code::*, domains::*, git::*, versions::*};
pub use self::{keys::*, policies::*, templates::*};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Code;

/// An error, as RFC 9457 has it.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Problem {
    pub title: String,
    pub status: u16,
    pub code: Code,
    /// The cause, and what to do about it.
    pub detail: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Pass it as `after` for the next page. Null on the last.
    pub next: Option<String>,
}

impl<T> Page<T> {
    /// From up to one item more than `limit`, which shows that there is a next page.
    pub fn of(mut items: Vec<T>, limit: u32, key: impl FnOnce(&T) -> String) -> Self {
        let has_more = items.len() > limit as usize;
        items.truncate(limit as usize);
        Self { next: items.last().filter(|_| has_more).map(key), items }
    }
}

impl<T> From<Vec<T>> for Page<T> {
    fn from(items: Vec<T>) -> Self {
        Self { items, next: None }
    }
}

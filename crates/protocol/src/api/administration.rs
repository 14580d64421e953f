//! What an operator sees of the whole server, and the audit log.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Image, Project};
use crate::Id;

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Overview {
    pub version: String,
    pub image: Image,
    pub capacity: Capacity,
    /// How many projects are in each state.
    pub states: BTreeMap<String, u64>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, ToSchema)]
pub struct Capacity {
    /// Projects, published apps and jobs each have this many.
    pub places: u32,
    pub running_projects: u32,
    pub running_apps: u32,
    pub running_jobs: u32,
    pub memory: Room,
    /// The one that holds the data folder.
    pub disk: Room,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, ToSchema)]
pub struct Room {
    pub total_bytes: u64,
    pub free_bytes: u64,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct TeamProject {
    pub team_id: Id,
    pub team_name: String,
    #[serde(flatten)]
    pub project: Project,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct AuditEntry {
    pub id: Id,
    pub at: Timestamp,
    /// Null for what concerns an account, or the whole server.
    pub team: Option<Id>,
    /// An email address, or `admin`. Null if they could not be identified.
    pub actor: Option<String>,
    /// The name and id of the token that they used.
    pub token: Option<String>,
    pub address: String,
    /// An `operationId` of the API, `mcp.TOOL`, or `e2b.METHOD`.
    pub action: String,
    /// The path that was asked for, or what was made.
    pub target: String,
    /// An HTTP status.
    pub status: u16,
    /// How many times it was done within about a second.
    pub count: u32,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// The `next` of the page before.
    pub after: Option<String>,
    /// From 1 to 1,000; 100 by default.
    pub limit: Option<u32>,
}

//! Teams, which own the projects, with their members and their quotas.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Id;

/// Names the team to act in, by name or id.
pub const TEAM_HEADER: &str = "x-sablon-team";

/// Each may do all that those before it may.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Reads projects, and sees their previews.
    Viewer,
    /// Makes, changes, runs and removes projects.
    Editor,
    /// Manages the team: its members, tokens, webhooks and audit log.
    Owner,
    /// Runs the server. No team gives this role.
    Operator,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Membership {
    /// The team's.
    pub id: Id,
    pub name: String,
    pub role: Role,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Team {
    pub id: Id,
    pub name: String,
    pub quota: TeamQuota,
    pub used: TeamUse,
}

/// Null is no limit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TeamQuota {
    /// Sandboxes that run at once. Published apps have as many places again, and so do jobs.
    pub running: Option<u32>,
    /// The most that one sandbox may have.
    pub memory_mb: Option<u32>,
    /// The sizes of its projects' disks, its snapshots and its apps' `/data`, together.
    pub disk_mb: Option<u32>,
    /// Hours of running in a calendar month, in UTC, with apps and jobs.
    pub monthly_hours: Option<f64>,
    /// The assistant's tokens in that month, cached ones apart.
    pub monthly_tokens: Option<u64>,
}

/// What counts against each part of the quota.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct TeamUse {
    pub running: u32,
    pub disk_mb: u64,
    pub monthly_hours: f64,
    pub monthly_tokens: u64,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewTeam {
    pub name: String,
    #[serde(default)]
    pub quota: TeamQuota,
}

/// What is absent stays as it is.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TeamChanges {
    pub name: Option<String>,
    /// In place of the whole quota before.
    pub quota: Option<TeamQuota>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Member {
    /// The user's.
    pub id: Id,
    pub name: String,
    pub email: Option<String>,
    pub role: Role,
    pub joined_at: Timestamp,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct MemberChanges {
    pub role: Role,
}

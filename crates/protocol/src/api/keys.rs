//! Tokens for programs.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Role;
use crate::Id;

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewKey {
    pub name: String,
    #[serde(default)]
    pub kind: KeyKind,
    /// No stronger than the caller's. By default `editor`, or `viewer` for a viewer.
    pub role: Option<Role>,
    /// The name or id of the only project that it opens.
    pub project: Option<String>,
    /// Such as `15m` or `never`. By default an API token lasts 90 days, or an hour if it is for one
    /// project, and the other kinds until they are revoked. None outlives the token that made it.
    pub expires_in: Option<String>,
}

/// The door that a token opens.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum KeyKind {
    /// The HTTP API, the CLI and MCP.
    #[default]
    Api,
    /// For `E2B_API_KEY`.
    E2b,
    /// For Prometheus. Only an operator makes one.
    Metrics,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Key {
    pub id: Id,
    pub name: String,
    pub kind: KeyKind,
    pub role: Role,
    pub project: Option<Id>,
    /// The name of the person for whom it acts.
    pub made_by: String,
    pub created_at: Timestamp,
    pub expires_at: Option<Timestamp>,
    /// Shown once, when it is made.
    pub token: Option<String>,
}

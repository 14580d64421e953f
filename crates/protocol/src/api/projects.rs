//! Projects and their settings.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{SandboxView, State};
use crate::{Env, Id, Slug, machine::Limits};

pub type Labels = BTreeMap<String, String>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Project {
    pub id: Id,
    pub name: String,
    pub kind: ProjectKind,
    pub starter: Option<Slug>,
    #[schema(value_type = BTreeMap<String, String>)]
    pub labels: Labels,
    #[serde(flatten)]
    pub limits: Limits,
    /// Null when the project follows the platform's image.
    pub image: Option<String>,
    /// The names of its environment variables. Their values are never shown.
    pub env: Vec<String>,
    pub setup: Option<String>,
    pub pause_after: Option<String>,
    pub created_at: Timestamp,
    pub sandbox: SandboxView,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ProjectKind {
    Studio,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewProject {
    pub name: String,
    /// With none, the workspace is empty.
    pub starter: Option<String>,
    pub memory_mb: Option<u32>,
    pub cpus: Option<f64>,
    pub disk_mb: Option<u32>,
    /// An OCI reference, in place of the platform's image.
    pub image: Option<String>,
    #[serde(default)]
    #[schema(value_type = BTreeMap<String, String>)]
    pub env: Env,
    #[serde(default)]
    #[schema(value_type = BTreeMap<String, String>)]
    pub labels: Labels,
    /// A shell line run on each new container, before its services start.
    pub setup: Option<String>,
    /// How long it may be idle before it is paused, such as `15m`.
    pub pause_after: Option<String>,
}

/// What is absent stays as it is.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ProjectChanges {
    /// Runs on the next container. An empty line removes it.
    pub setup: Option<String>,
    /// Variables to set, or with null to remove. Services restart with them.
    #[serde(default)]
    pub env: BTreeMap<String, Option<String>>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ProjectFilter {
    pub state: Option<State>,
    /// `KEY` or `KEY=VALUE`.
    pub label: Option<String>,
    /// The `next` of the page before.
    pub after: Option<String>,
    /// From 1 to 1,000; 100 by default.
    pub limit: Option<u32>,
}

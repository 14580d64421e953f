//! Projects and their settings.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Job, Lifetime, NewLifetime, Outbound, SandboxView, State};
use crate::{Env, Id, Slug, archive::Contents, machine::Limits};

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
    /// Null when it is worked out from the files, as `archive.install` shows.
    pub install: Option<String>,
    /// Paths in the workspace that an archive never leaves out.
    pub keep: Vec<String>,
    pub pause_after: Option<String>,
    pub on_out_of_memory: OutOfMemory,
    pub lifetime: Option<Lifetime>,
    pub outbound: Outbound,
    /// Every port is open to whoever knows its address, as those of E2B sandboxes are by default.
    pub public_ports: bool,
    pub created_at: Timestamp,
    pub sandbox: SandboxView,
    /// The latest archive, which is kept after it has been restored.
    pub archive: Option<Archive>,
    /// Only a `devops` project has one.
    pub job: Option<Job>,
}

/// What is lost when the kernel kills a process for memory.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum OutOfMemory {
    /// The whole sandbox fails, so that nothing runs on half broken.
    #[default]
    Fail,
    KillProcess,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Archive {
    pub id: Id,
    pub created_at: Timestamp,
    pub zip_bytes: u64,
    #[serde(flatten)]
    pub contents: Contents,
    /// What a salvage could not read.
    pub lost: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ProjectKind {
    Studio,
    /// Made for one job of the DevOps agent.
    Devops,
    /// Made through the E2B-compatible API.
    E2b,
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
    pub on_out_of_memory: Option<OutOfMemory>,
    /// The name or id of a template, whose disk and settings it begins with.
    pub template: Option<String>,
    /// The name or id of a project, whose disk and settings it begins with.
    pub fork: Option<String>,
    pub lifetime: Option<NewLifetime>,
    pub outbound: Option<Outbound>,
}

/// What is absent stays as it is.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ProjectChanges {
    pub name: Option<String>,
    /// A new size restarts a sandbox that runs, and turns off one that is paused.
    pub memory_mb: Option<u32>,
    pub cpus: Option<f64>,
    pub disk_mb: Option<u32>,
    /// Runs on the next container. An empty line removes it.
    pub setup: Option<String>,
    /// Makes again what an archive left out. With an empty line it is worked out from the files.
    pub install: Option<String>,
    pub keep: Option<Vec<String>>,
    /// With an empty one, the platform's applies.
    pub pause_after: Option<String>,
    pub on_out_of_memory: Option<OutOfMemory>,
    pub lifetime: Option<NewLifetime>,
    /// In place of the rules before. It cuts connections that it does not allow.
    pub outbound: Option<Outbound>,
    /// The text of a `.env` file, whose variables are set before those of `env`.
    pub dotenv: Option<String>,
    /// Variables to set, or with null to remove. Services restart with them.
    #[serde(default)]
    pub env: BTreeMap<String, Option<String>>,
}

impl ProjectChanges {
    pub fn setting(variables: Env) -> Self {
        let env = variables.into_iter().map(|(name, value)| (name, Some(value))).collect();
        Self { env, ..Self::default() }
    }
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

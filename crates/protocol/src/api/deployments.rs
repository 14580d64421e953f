//! The DevOps agent's jobs. A job is stored as it is here, so new fields need defaults.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Failure, Plan, SecretRequest};
use crate::Slug;

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewDeployment {
    /// Of the project that is made for it.
    pub name: String,
    /// From 1 to 8.
    pub repositories: Vec<Repository>,
    /// For the agent, which then needs a model.
    pub instructions: Option<String>,
    /// Variables that the services may need. The model never sees a secret's value.
    #[serde(default)]
    pub env: BTreeMap<String, String>,
}

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Repository {
    pub url: String,
    /// A branch, a tag or a commit. By default, the repository's own branch.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    /// For a private repository. It is used for the clone, and not kept.
    pub token: Option<String>,
}

impl Repository {
    /// From `URL` or `URL#REF`.
    pub fn typed(text: &str) -> Self {
        let mut parts = text.splitn(2, '#').map(String::from);
        Self { url: parts.next().unwrap_or_default(), reference: parts.next(), token: None }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Job {
    pub state: JobState,
    /// Of the service that people are meant to open, once that is live.
    pub url: Option<String>,
    pub clones: Vec<ClonedRepository>,
    /// The latest plan, and how far it has come.
    pub services: Vec<JobService>,
    /// What it waits for, while it is `waiting`.
    pub questions: Vec<SecretRequest>,
    /// The agent's last words, in Markdown. Null when no model took part.
    pub report: Option<String>,
    pub failure: Option<Failure>,
}

/// A job ends in one of the last three, and only once its code has been deleted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum JobState {
    #[default]
    Cloning,
    Planning,
    /// For variables.
    Waiting,
    Deploying,
    Succeeded,
    Failed,
    Cancelled,
}

impl JobState {
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Succeeded | Self::Failed | Self::Cancelled)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ClonedRepository {
    pub url: String,
    /// In the workspace.
    pub folder: Slug,
    /// Null until it has been cloned.
    pub commit: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct JobService {
    /// That of its app, and the host name at which the others reach it.
    pub name: Slug,
    pub plan: Plan,
    pub live: bool,
    /// Null for a private service.
    pub url: Option<String>,
    pub failure: Option<Failure>,
}

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Answers {
    /// The agent is told to do without any that is left out.
    #[serde(default)]
    pub env: BTreeMap<String, String>,
}

/// In words, for a terminal or a model.
impl fmt::Display for Job {
    fn fmt(&self, text: &mut fmt::Formatter) -> fmt::Result {
        write!(text, "Job: {}", self.state)?;
        for JobService { name, live, url, failure, .. } in &self.services {
            match (failure, url) {
                (Some(failure), _) => write!(text, "\n{name} failed: {}", failure.message),
                _ if !live => write!(text, "\n{name} is not live."),
                (_, Some(url)) => write!(text, "\n{name} is live at {url}"),
                _ => write!(text, "\n{name} is live, for the other services."),
            }?;
        }
        for SecretRequest { name, purpose } in &self.questions {
            write!(text, "\nIt waits for {name}: {purpose}")?;
        }
        let mut notes = self.failure.iter().map(|failure| &failure.message).chain(&self.report);
        notes.try_for_each(|note| write!(text, "\n\n{note}"))
    }
}

//! Webhooks, and the events that they receive.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Labels, Purpose, SandboxView};
use crate::Id;

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewWebhook {
    pub url: String,
    /// By default, every kind.
    pub events: Option<Vec<EventKind>>,
    /// It receives the events of every team. Only an operator makes one.
    #[serde(default)]
    pub all_teams: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    /// A sandbox's state has changed.
    State,
    /// A sandbox has stopped running.
    Usage,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Webhook {
    pub id: Id,
    pub url: String,
    pub events: Vec<EventKind>,
    pub all_teams: bool,
    pub created_at: Timestamp,
    /// What its events are signed with. Shown once, when it is made.
    pub secret: Option<String>,
}

/// One event on its way to one webhook.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Delivery {
    pub event_id: String,
    pub created_at: Timestamp,
    pub attempts: u32,
    /// Null once it has been delivered, or given up.
    pub next_attempt_at: Option<Timestamp>,
    /// Why the last attempt failed.
    pub error: Option<String>,
}

/// The body that a webhook receives.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct WebhookEvent {
    /// The same at each attempt, and in the header `webhook-id`.
    pub id: String,
    #[serde(rename = "type")]
    pub kind: EventKind,
    pub timestamp: Timestamp,
    pub data: EventData,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct EventData {
    pub team: Id,
    pub project: Id,
    pub name: String,
    #[schema(value_type = BTreeMap<String, String>)]
    pub labels: Labels,
    /// What the sandbox is for: the project itself, its published app, a build or another job.
    pub purpose: Purpose,
    pub sandbox_id: Id,
    /// It grows with each change of that sandbox, so that late events can be told from new ones.
    pub sequence: u64,
    /// Of a `state` event.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sandbox: Option<SandboxView>,
    /// Of a `usage` event.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usage: Option<Stay>,
}

/// One stay in `running`.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Stay {
    pub started_at: Timestamp,
    pub running_ms: u64,
    pub cpus: f64,
    pub memory_mb: u32,
}

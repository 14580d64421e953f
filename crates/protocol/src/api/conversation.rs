//! A project's conversation with the assistant. Turns are stored as they are here, so new fields
//! need defaults.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::{Failure, Tokens};
use crate::Id;

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewMessage {
    pub text: String,
    /// Up to 4 PNG, JPEG, GIF or WebP files, in base64.
    #[serde(default)]
    pub images: Vec<String>,
    /// Variables to set first, which is how a secret is given. The model never sees their values.
    #[serde(default)]
    pub env: BTreeMap<String, String>,
}

/// A message, and all that the assistant did about it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Turn {
    #[serde(flatten)]
    pub status: TurnStatus,
    pub steps: Vec<Step>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct TurnStatus {
    /// From 1, in its conversation.
    pub number: u64,
    pub created_at: Timestamp,
    /// The person's message.
    pub text: String,
    /// How many came with it.
    pub images: usize,
    pub model: String,
    pub state: TurnState,
    /// Set while it runs.
    pub activity: Option<Activity>,
    pub failure: Option<Failure>,
    /// What the assistant has asked for. Give them as `env` in the next message.
    pub secrets: Vec<SecretRequest>,
    pub tokens: Tokens,
    /// The version from which it began. Going back to it undoes the turn.
    pub before: Option<Id>,
    /// Null if the sandbox was not running when the turn ended.
    pub after: Option<Id>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum TurnState {
    Running,
    Done,
    /// Somebody stopped it, or paused or turned off its sandbox.
    Stopped,
    /// It reached the limit on steps or tokens.
    Capped,
    /// The server restarted under it.
    Interrupted,
    Failed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Activity {
    /// Waiting for the sandbox.
    Starting,
    Thinking,
    /// Waiting to ask the model again.
    Retrying,
    /// Running a tool.
    Working,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct SecretRequest {
    pub name: String,
    pub purpose: String,
}

/// One reply of the model.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Step {
    /// Markdown.
    pub text: String,
    pub calls: Vec<ToolCall>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ToolCall {
    pub name: String,
    /// An object, unless the model sent something malformed.
    pub arguments: Value,
    /// Null until it has run to its end.
    pub outcome: Option<Outcome>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Outcome {
    pub text: String,
    pub is_error: bool,
}

/// News of a turn. In an event stream, each is named after its `type`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum TurnEvent {
    /// The whole turn. It comes first and last, and the events between are about it.
    Turn {
        turn: Turn,
    },
    Status {
        status: TurnStatus,
    },
    /// A new step, or one in place of that with the same index.
    Step {
        index: usize,
        step: Step,
    },
    /// More text for the last step.
    Text {
        text: String,
    },
}

impl TurnEvent {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Turn { .. } => "turn",
            Self::Status { .. } => "status",
            Self::Step { .. } => "step",
            Self::Text { .. } => "text",
        }
    }
}

impl Turn {
    pub fn is_running(&self) -> bool {
        self.status.state == TurnState::Running
    }

    pub fn apply(&mut self, event: TurnEvent) {
        match event {
            TurnEvent::Turn { turn } => *self = turn,
            TurnEvent::Status { status } => self.status = status,
            TurnEvent::Step { index, step } => {
                self.steps.truncate(index);
                self.steps.push(step);
            }
            TurnEvent::Text { text } => {
                if let Some(step) = self.steps.last_mut() {
                    step.text += &text;
                }
            }
        }
    }
}

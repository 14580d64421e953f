//! A sandbox's state, as every door shows it.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Code, Error, Id};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct SandboxView {
    pub state: State,
    pub operation: Option<Operation>,
    pub archived: bool,
    /// What the power menu offers. Empty while the state is changing.
    pub actions: Vec<Action>,
    pub failure: Option<Failure>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum State {
    NotStarted,
    Starting,
    Waking,
    Running,
    Pausing,
    Paused,
    Failed,
    Off,
}

/// Longer work, shown beside the state.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Operation {
    SettingUp,
    Stopping,
    Deleting,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Start,
    Pause,
    Restart,
    Stop,
    Delete,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Failure {
    pub reason: Code,
    /// What happened, and what to do.
    pub message: String,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { reason: error.code, message: error.message }
    }
}

/// One change of a sandbox's state. In the event stream its name is `state`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct StateEvent {
    /// Send it as `Last-Event-ID` to resume after this event.
    pub id: u64,
    pub project: Id,
    pub at: Timestamp,
    pub sandbox: SandboxView,
}

macro_rules! display_as_on_the_wire {
    ($($name:ty),*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                self.serialize(formatter)
            }
        }
    )*};
}

display_as_on_the_wire!(State, Action, Code, super::ServiceState, super::ProjectKind);

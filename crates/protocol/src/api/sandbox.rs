//! A sandbox's state, as every door shows it.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Code, Error, Id, archive::Progress};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct SandboxView {
    pub state: State,
    pub operation: Option<OperationView>,
    /// Its files are in the archive, and nowhere else.
    pub archived: bool,
    /// What the power menu offers. Empty while the state is changing.
    pub actions: Vec<Action>,
    pub failure: Option<Failure>,
    pub cause: Cause,
    pub warnings: Vec<Warning>,
    /// If nothing more happens. Null while it is in use, when it is not due, and in past events.
    pub pauses_at: Option<Timestamp>,
    pub archives_at: Option<Timestamp>,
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
pub struct OperationView {
    pub kind: Operation,
    pub progress: Option<Progress>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Operation {
    Restoring,
    SettingUp,
    Installing,
    Stopping,
    Archiving,
    Deleting,
}

/// Why a sandbox's state last changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Created,
    /// Somebody asked for it, as from the power menu.
    Request,
    Open,
    Command,
    Terminal,
    File,
    Assistant,
    /// The DevOps agent's.
    Job,
    Service,
    Preview,
    Resize,
    Idle,
    /// Its lifetime was over.
    Lifetime,
    /// Somebody came back just as it was paused.
    Activity,
    Failure,
    /// Sablon started, and made the record match what it found.
    Recovery,
    MemoryShortage,
    DiskShortage,
    /// Its team had used the month's hours.
    Quota,
    Purge,
}

/// What its owner should know, although the sandbox works.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Warning {
    pub kind: WarningKind,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum WarningKind {
    DiskNearlyFull,
    SetupFailed,
    InstallFailed,
    ArchiveFailed,
    /// A salvage could not read everything. `archive.lost` has the paths.
    FilesLost,
    TurnedOffForMemory,
    PausedForDisk,
}

impl WarningKind {
    pub fn because(self, message: impl Into<String>) -> Warning {
        Warning { kind: self, message: message.into() }
    }
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct KeepAlive {
    /// How long to count as activity: up to 14,400, which is 4 hours.
    pub seconds: f64,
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
    /// Send it as `Last-Event-ID` to resume after this event. Events that only tell of an
    /// operation's progress repeat the id before them.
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

display_as_on_the_wire!(
    State,
    Operation,
    Cause,
    Action,
    Code,
    super::DomainState,
    super::PlanKind,
    super::Ending,
    super::EventKind,
    super::KeyKind,
    super::Role,
    super::Purpose,
    super::ReleaseState,
    super::ServiceState,
    super::TurnState,
    super::JobState,
    super::ProjectKind
);

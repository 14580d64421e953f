//! Where a sandbox stands, and how each transition moves it.

use sablon_protocol::{
    Code, Error, Result,
    api::{Action, Failure, Operation, State},
};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Status {
    pub state: State,
    pub operation: Option<Operation>,
    pub failure: Option<Failure>,
}

/// Work on the container. Each can be repeated after a crash.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Transition {
    /// Makes a new container, in place of any that exists.
    Start,
    Wake,
    Pause,
    Stop,
    /// Writes the archive and reads it back. Until that is recorded, it has changed nothing.
    Archive,
    /// Removes what a recorded archive has replaced: the container, the volume and older archives.
    Clear,
    Delete,
    /// Removes a container that the status no longer accounts for, and leaves the status be.
    Discard,
}

impl Transition {
    /// Whether its failure is the sandbox's, which must then be left with no container.
    pub(crate) fn fails_the_sandbox(self) -> bool {
        matches!(self, Self::Start | Self::Wake | Self::Stop | Self::Delete)
    }
}

impl From<State> for Status {
    fn from(state: State) -> Self {
        Self { state, operation: None, failure: None }
    }
}

impl Status {
    pub fn failed(error: Error) -> Self {
        Self { failure: Some(error.into()), ..State::Failed.into() }
    }

    /// The transition that this status records the intent of.
    pub fn intent(&self) -> Option<Transition> {
        match (self.operation, self.state) {
            (Some(Operation::Stopping), _) => Some(Transition::Stop),
            (Some(Operation::Deleting), _) => Some(Transition::Delete),
            (Some(Operation::Archiving), _) => Some(Transition::Archive),
            (_, State::Starting) => Some(Transition::Start),
            (_, State::Waking) => Some(Transition::Wake),
            (_, State::Pausing) => Some(Transition::Pause),
            _ => None,
        }
    }

    pub fn is_ready(&self) -> bool {
        self.state == State::Running && self.operation.is_none()
    }

    pub fn has_processes(&self) -> bool {
        matches!(self.state, State::Running | State::Pausing | State::Paused | State::Waking)
    }

    /// Whether it counts against the machine's capacity.
    pub fn takes_a_place(&self) -> bool {
        matches!(self.state, State::Starting | State::Waking | State::Running | State::Pausing)
    }

    /// What the power menu offers.
    pub fn actions(&self) -> Vec<Action> {
        use Action::{Delete, Pause, Restart, Start, Stop};
        match self.state {
            // Whoever comes back does not wait for an archive.
            _ if self.intent().is_some_and(|intent| intent != Transition::Archive) => vec![],
            State::Running => vec![Pause, Restart, Stop, Delete],
            State::Paused | State::Failed => vec![Start, Restart, Stop, Delete],
            _ => vec![Start, Delete],
        }
    }

    pub(crate) fn during(&self, transition: Transition) -> Self {
        let with = |operation| Self { operation: Some(operation), ..self.clone() };
        match transition {
            Transition::Start => State::Starting.into(),
            Transition::Wake => State::Waking.into(),
            Transition::Pause => State::Pausing.into(),
            Transition::Stop => with(Operation::Stopping),
            Transition::Archive => with(Operation::Archiving),
            Transition::Clear => {
                Self { operation: Some(Operation::Archiving), ..State::Off.into() }
            }
            Transition::Delete => with(Operation::Deleting),
            Transition::Discard => self.clone(),
        }
    }

    pub(crate) fn after(&self, transition: Transition, outcome: &Result<()>) -> Self {
        match (transition, outcome) {
            (Transition::Discard, _) | (Transition::Archive, Ok(())) => self.clone(),
            // What cannot be cleared is a leftover, which the next start replaces.
            (Transition::Archive | Transition::Clear, _) => {
                Self { operation: None, ..self.clone() }
            }
            (Transition::Start | Transition::Wake, Ok(())) => State::Running.into(),
            (Transition::Pause, Ok(())) => State::Paused.into(),
            (Transition::Stop | Transition::Delete, Ok(())) => State::Off.into(),
            // The machine thaws what it could not freeze, so nothing is lost.
            (Transition::Pause, Err(_)) => State::Running.into(),
            (_, Err(error)) => Self::failed(error.clone()),
        }
    }

    /// A paused sandbox that finds no place keeps its processes, and shows the same banner.
    pub(crate) fn turned_away(&self, error: Error) -> Self {
        // That reason is what opens the ways to recover.
        if self.failure.as_ref().is_some_and(|failure| failure.reason == Code::RestoreFailed) {
            return self.clone();
        }
        let state = if self.state == State::Paused { State::Paused } else { State::Failed };
        Self { state, ..Self::failed(error) }
    }
}

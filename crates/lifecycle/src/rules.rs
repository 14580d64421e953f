//! What each request does to a sandbox in each state.

use sablon_protocol::{Code, Error, api::State};

use crate::Transition;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Request {
    /// Start, and all that brings work. It rebuilds a failed sandbox.
    Work,
    /// Starts it too, but leaves a failed sandbox so, for its reason to be seen.
    Look,
    Pause,
    Restart,
    Stop,
    Archive,
    Delete,
    /// Delete, and refuse everything afterwards.
    Remove,
}

pub(crate) enum Ruling {
    Satisfied,
    Needs(Transition),
    Refused(Error),
}

impl Request {
    /// Judges the request against a state that has settled.
    pub(crate) fn ruling(self, state: State) -> Ruling {
        match (self, state) {
            (Self::Work | Self::Look, State::Running)
            | (Self::Look, State::Failed)
            | (Self::Pause, State::Paused)
            | (Self::Stop, State::NotStarted | State::Off)
            | (Self::Archive, State::NotStarted) => Ruling::Satisfied,
            (Self::Work | Self::Look, State::Paused) => Ruling::Needs(Transition::Wake),
            (Self::Work | Self::Look | Self::Restart, _) => Ruling::Needs(Transition::Start),
            (Self::Pause | Self::Archive, State::Running) => Ruling::Needs(Transition::Pause),
            (Self::Pause, _) => Ruling::Refused(
                Code::Conflict.because("The sandbox is not running, so there is nothing to pause."),
            ),
            (Self::Stop, _) => Ruling::Needs(Transition::Stop),
            (Self::Archive, _) => Ruling::Needs(Transition::Archive),
            (Self::Delete | Self::Remove, _) => Ruling::Needs(Transition::Delete),
        }
    }

    /// Whether a transition under way already does what the request wants.
    pub(crate) fn joins(self, transition: Transition) -> bool {
        matches!(
            (self, transition),
            (Self::Work | Self::Look, Transition::Start | Transition::Wake)
                | (Self::Pause, Transition::Pause)
                | (Self::Stop, Transition::Stop)
                | (Self::Archive, Transition::Archive | Transition::Clear)
                | (Self::Delete, Transition::Delete)
        )
    }

    /// Whether the request throws the container away, so that finishing a slow start is no use.
    pub(crate) fn ends_the_container(self) -> bool {
        matches!(self, Self::Restart | Self::Stop | Self::Delete | Self::Remove)
    }
}

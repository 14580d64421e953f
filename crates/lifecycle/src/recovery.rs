//! Reconciles a record with what really exists, when the server starts.

use sablon_protocol::{Code, api::State};

use crate::{Status, Transition};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Recovery {
    pub status: Status,
    pub transition: Option<Transition>,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Found {
    /// The container of the recorded generation is alive.
    pub container: bool,
    pub frozen: bool,
    /// An archive is recorded as holding the files.
    pub archived: bool,
}

pub fn recover(recorded: Status, found: Found) -> Recovery {
    let is_archiving = recorded.intent() == Some(Transition::Archive);
    if is_archiving && found.archived {
        return Recovery { status: recorded, transition: Some(Transition::Clear) };
    }
    let expects_container = match recorded.intent() {
        Some(Transition::Wake | Transition::Pause) => true,
        Some(Transition::Archive) | None => {
            matches!(recorded.state, State::Running | State::Paused)
        }
        Some(_) => false,
    };
    if expects_container && !found.container {
        let lost = Code::UnexpectedStop.because(
            "The sandbox stopped while Sablon was not running, as it does when the machine \
             reboots. Its files are intact. Restart it.",
        );
        return Recovery { status: Status::failed(lost), transition: None };
    }
    // A pause or a resume may have happened while nothing could be saved.
    let is_settled = recorded.intent().is_none() || is_archiving;
    let repair = match (recorded.state, found.frozen) {
        (State::Running, true) if is_settled => Some(Transition::Wake),
        (State::Paused, false) if is_settled => Some(Transition::Pause),
        _ => None,
    };
    let stray = (found.container && !expects_container).then_some(Transition::Discard);
    Recovery { transition: repair.or(recorded.intent()).or(stray), status: recorded }
}

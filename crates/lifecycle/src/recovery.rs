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
    let stray = (found.container && !expects_container).then_some(Transition::Discard);
    Recovery { transition: recorded.intent().or(stray), status: recorded }
}

//! Reconciles a record with what really exists, when the server starts.

use sablon_protocol::{Code, api::State};

use crate::{Status, Transition};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Recovery {
    pub status: Status,
    pub transition: Option<Transition>,
}

/// `has_container` is whether the container of the recorded generation is alive.
pub fn recover(recorded: Status, has_container: bool) -> Recovery {
    let expects_container = match recorded.intent() {
        Some(intent) => matches!(intent, Transition::Wake | Transition::Pause),
        None => matches!(recorded.state, State::Running | State::Paused),
    };
    if expects_container && !has_container {
        let lost = Code::UnexpectedStop.because(
            "The sandbox stopped while Sablon was not running, as it does when the machine \
             reboots. Its files are intact. Restart it.",
        );
        return Recovery { status: Status::failed(lost), transition: None };
    }
    let stray = (has_container && !expects_container).then_some(Transition::Discard);
    Recovery { transition: recorded.intent().or(stray), status: recorded }
}

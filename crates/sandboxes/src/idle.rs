//! The two idle clocks, and the activity that no request stands for.

use std::time::Duration;

use sablon_lifecycle::{Request, Retention};
use sablon_protocol::{
    Code, Result,
    api::{Cause, SandboxView, State},
    guest,
    machine::Files,
};
use sablon_store::SandboxRecord;
use tokio::time::{Instant, sleep};

use crate::{Guest, Hold, Sandbox, activity::LONGEST_HOLD, guest::PATIENCE, owner::Message};

const FOREGROUND_CHECK: Duration = Duration::from_millis(400);

/// Both count from the last activity.
#[derive(Debug, Clone, Copy)]
pub struct IdleLimits {
    pub pause_after: Duration,
    pub archive_after: Duration,
}

impl IdleLimits {
    pub(crate) fn pause(self, record: &SandboxRecord) -> Option<Duration> {
        let after = record.spec.pause_after.unwrap_or(self.pause_after.min(self.archive_after));
        (record.latest.status.is_ready() && !record.spec.stays_awake).then_some(after)
    }

    /// For one that is never archived.
    pub(crate) fn stop(self, record: &SandboxRecord) -> Option<Duration> {
        let is_paused = record.latest.status == State::Paused.into();
        let is_kept = matches!(record.spec.retention, Retention::Keep | Retention::Confine);
        // One with a lifetime has its own rule for how long it stays paused.
        (is_paused && is_kept && record.spec.lifetime.is_none()).then_some(self.archive_after)
    }

    pub(crate) fn archive(self, record: &SandboxRecord) -> Option<Duration> {
        let status = &record.latest.status;
        let is_due = match status.failure.as_ref().map(|failure| failure.reason) {
            _ if record.spec.retention != Retention::Archive => false,
            // What is left of the files must stay as it is, and so must the banner.
            Some(Code::RestoreFailed) => false,
            Some(_) => true,
            None => record.storage.files == Files::Volume,
        };
        let after = self.archive_after.max(self.pause(record).unwrap_or_default());
        (is_due && status.intent().is_none()).then_some(after)
    }
}

impl Sandbox {
    pub fn view(&self) -> SandboxView {
        self.view_of(&self.record())
    }

    /// With the progress and the clocks as they are now.
    pub fn view_of(&self, record: &SandboxRecord) -> SandboxView {
        let (mut view, limits, activity) =
            (record.latest.view(), self.context.idle, &self.live.activity);
        if let Some(operation) = &mut view.operation {
            operation.progress = self.live.progress.borrow().of(operation.kind);
        }
        let since = Some(activity.last().time).filter(|_| !activity.is_held());
        let at = |after: Option<Duration>| since?.checked_add(after?).ok();
        SandboxView {
            pauses_at: at(limits.pause(record)),
            archives_at: at(limits.archive(record)),
            ..view
        }
    }

    /// Counts as activity until it is dropped. It starts nothing.
    pub fn in_use(&self) -> Hold {
        self.live.activity.hold()
    }

    /// Counts as activity for that long. It starts nothing.
    pub async fn keep_alive(&self, seconds: f64) -> Result<()> {
        let duration = Duration::try_from_secs_f64(seconds).ok().filter(|it| *it <= LONGEST_HOLD);
        self.live.activity.keep_alive(duration.ok_or_else(|| {
            Code::InvalidRequest
                .because(format!("A keep-alive lasts from 0 to 14,400 seconds, not {seconds}."))
        })?);
        self.edit(|_| Ok(())).await
    }

    /// A key was pressed in one of this guest's terminals.
    pub(crate) fn typed(&self, guest: &Guest) {
        self.live.activity.touch();
        let now = self.snapshots.borrow().clone();
        if now.guest.as_ref() == Some(guest) {
            if matches!(now.record.latest.status.state, State::Pausing | State::Paused) {
                self.ask_in_passing(Request::Look, Cause::Terminal);
            }
            self.follow_foreground(guest.clone());
        }
    }

    /// A terminal's command may have been frozen in its foreground.
    pub(crate) fn resumed(&self) {
        self.live.activity.touch();
        if self.live.frozen.lock().iter().any(|process| process.terminal)
            && let Ok(guest) = self.require_container()
        {
            self.follow_foreground(guest);
        }
    }

    /// Holds the sandbox for as long as a command runs in a terminal's foreground. The kernel
    /// announces neither its start nor its end, so the guest is asked.
    pub(crate) fn follow_foreground(&self, guest: Guest) {
        let (sandbox, hold, began) = (self.clone(), self.in_use(), Instant::now());
        let follow = tokio::spawn(async move {
            let is_busy = async || {
                sleep(FOREGROUND_CHECK).await;
                let reply = guest.call(&guest::Request::TerminalsBusy, PATIENCE).await;
                matches!(reply, Ok((Ok(true), _)))
            };
            if !is_busy().await {
                hold.withdraw();
                // Its alarm was set by the hold.
                return drop(sandbox.ask_owner(Message::Ping).await);
            }
            while began.elapsed() < LONGEST_HOLD && is_busy().await {}
        });
        if let Some(earlier) = self.live.foreground.lock().replace(follow) {
            earlier.abort();
        }
    }
}

//! A time at which a sandbox is paused, turned off or removed, whatever it is doing.

use jiff::Timestamp;
use sablon_lifecycle::Request;
use sablon_protocol::{
    Id, Result,
    api::{Ending, Lifetime, State},
};
use sablon_store::SandboxRecord;
use tokio::sync::{Mutex, mpsc};

use crate::{Sandbox, Sandboxes};

/// Those that are due to be removed, which is for whatever they belong to.
pub(crate) struct Expired {
    pub(crate) report: mpsc::UnboundedSender<Id>,
    waiting: Mutex<mpsc::UnboundedReceiver<Id>>,
}

impl Default for Expired {
    fn default() -> Self {
        let (report, waiting) = mpsc::unbounded_channel();
        Self { report, waiting: waiting.into() }
    }
}

impl Sandboxes {
    /// Waits for a sandbox whose time is up. It comes up again if it is not removed.
    pub async fn next_expired(&self) -> Option<Id> {
        self.context.expired.waiting.lock().await.recv().await
    }
}

impl Sandbox {
    /// Somebody may have given it more time since it was reported.
    pub fn has_expired(&self) -> bool {
        next_end(&self.record())
            .is_some_and(|(at, end)| end == Request::Remove && at <= sablon_store::now())
    }

    /// This starts nothing, and does nothing to one that has no lifetime.
    pub async fn change_lifetime(
        &self,
        change: impl FnOnce(&mut Lifetime) + Send + 'static,
    ) -> Result<()> {
        let edit = self.edit(|record| {
            record.spec.lifetime.as_mut().map(change);
            Ok(())
        });
        edit.await
    }
}

/// What its lifetime does next to a sandbox that has settled, and when.
pub(crate) fn next_end(record: &SandboxRecord) -> Option<(Timestamp, Request)> {
    let (Lifetime { ends_at, then, .. }, state) =
        (record.spec.lifetime?, record.latest.status.state);
    // A reboot or a full machine makes a paused one fail, and that must not cost it its files.
    let was_put_away = record.generation > 0 && !record.latest.status.takes_a_place();
    match then {
        Ending::Pause if state == State::Running => Some((ends_at, Request::Pause)),
        Ending::Stop if state == State::Running => Some((ends_at, Request::Stop)),
        Ending::Remove if !was_put_away => Some((ends_at, Request::Remove)),
        _ => Some((record.kept_until()?, Request::Remove)),
    }
}

/// For one that has been started again, which would otherwise end at once.
pub(crate) fn renew(record: &mut SandboxRecord) {
    if let Some(lifetime) = &mut record.spec.lifetime {
        lifetime.ends_at = lifetime.ends_at.max(sablon_store::now() + Lifetime::RENEWAL);
    }
}

#[cfg(test)]
mod tests {
    use sablon_lifecycle::Spec;
    use sablon_protocol::{api::Cause, machine::Files};

    use super::*;

    #[test]
    fn only_a_sandbox_that_runs_is_removed_at_its_end() {
        let lifetime =
            Lifetime { ends_at: sablon_store::now(), then: Ending::Remove, kept_for_s: None };
        let spec = Spec { lifetime: Some(lifetime), ..Spec::default() };
        let mut record = SandboxRecord::new(Id::random(), "machine".into(), spec, Files::Volume);
        record.generation = 1;
        for state in [State::Running, State::Paused, State::Failed, State::Off] {
            record.revise(state.into(), Cause::Recovery);
            assert_eq!(next_end(&record).is_some(), state == State::Running, "{state}");
        }
    }
}

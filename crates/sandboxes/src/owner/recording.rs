//! How the owner stores its record, and makes it known.

use std::{sync::Arc, time::Duration};

use sablon_lifecycle::Status;
use sablon_protocol::{
    Result,
    api::{Cause, Operation, State, WarningKind},
};
use sablon_store::SandboxRecord;
use tokio::time::Instant;

use super::Owner;
use crate::sandbox::Snapshot;

const SAVE_RETRY: Duration = Duration::from_secs(2);

impl Owner {
    /// It holds even if it cannot be saved at once: stopping must work on a full disk too.
    pub(super) async fn record(&mut self, status: Status, cause: Cause) {
        // A failure's message may quote a user's command, so only its reason is logged.
        let reason = status.failure.as_ref().map(|failure| failure.reason);
        tracing::debug!(
            sandbox = %self.record.id,
            state = %status.state,
            operation = status.operation.map(display),
            failure = reason.map(display),
            %cause,
            "a sandbox's state changed"
        );
        if status.failure != self.record.latest.status.failure {
            reason.into_iter().for_each(sablon_metrics::count_failure);
        }
        let before = self.record.latest.status.state;
        self.record
            .latest
            .warnings
            .retain(|warning| !is_outdated(warning.kind, before, &status, cause));
        self.record.revise(status, cause);
        self.save().await;
        self.publish();
    }

    pub(super) async fn save(&mut self) {
        self.record.active_at = self.sandbox.live.activity.last().time;
        let saved = self.sandbox.context.store.save_sandbox(&self.record, &self.unsaved).await;
        self.alarms.save = saved.is_err().then(|| Instant::now() + SAVE_RETRY);
        match saved {
            Ok(()) => self.unsaved.clear(),
            Err(_) if self.unsaved.last() == Some(&self.record.latest) => {}
            Err(_) => self.unsaved.push(self.record.latest.clone()),
        }
    }

    pub(super) async fn edit(
        &mut self,
        edit: impl FnOnce(&mut SandboxRecord) -> Result<()>,
    ) -> Result<()> {
        let mut edited = self.record.clone();
        edit(&mut edited)?;
        edited.active_at = self.sandbox.live.activity.last().time;
        if edited.latest.warnings != self.record.latest.warnings {
            edited.revise(edited.latest.status.clone(), edited.latest.cause);
        }
        let (store, places) = (&self.sandbox.context.store, &self.sandbox.context.places);
        if edited.spec.limits.memory_mb > self.record.spec.limits.memory_mb {
            places.change_team(&edited.owner, |team| team.require_size(&edited.spec))?;
        }
        if edited.spec.limits.disk_mb > self.record.spec.limits.disk_mb {
            store.save_grown_sandbox(&edited, &self.unsaved).await?;
        } else {
            store.save_sandbox(&edited, &self.unsaved).await?;
        }
        if edited.spec.quota != self.record.spec.quota && self.place.is_some() {
            self.place = Some(self.sandbox.context.places.take_regardless(&edited));
        }
        self.record = edited;
        self.unsaved.clear();
        self.publish();
        Ok(())
    }

    fn publish(&self) {
        let record = Arc::new(self.record.clone());
        let snapshot = Snapshot { record, guest: self.guest.clone() };
        let ready = snapshot.ready_guest();
        self.snapshots.send_replace(snapshot);
        if let Some(guest) = ready {
            self.sandbox.configure_soon(guest);
        }
    }
}

fn is_outdated(warning: WarningKind, before: State, now: &Status, cause: Cause) -> bool {
    match warning {
        WarningKind::SetupFailed | WarningKind::InstallFailed => {
            now.state == State::Starting && before != State::Starting
        }
        WarningKind::ArchiveFailed => now.operation == Some(Operation::Archiving),
        // Its owner has come back, been told, and left again.
        WarningKind::FilesLost | WarningKind::TurnedOffForMemory | WarningKind::PausedForDisk => {
            before == State::Running && now.state != State::Running && cause != Cause::DiskShortage
        }
        WarningKind::DiskNearlyFull => false,
    }
}

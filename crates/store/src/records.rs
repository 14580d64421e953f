//! What is known of a sandbox.

use std::time::Duration;

use jiff::Timestamp;
use sablon_lifecycle::{Retention, Spec, Status};
use sablon_protocol::{
    Id,
    api::{Archive, Cause, OperationView, SandboxView, State, Warning},
    machine::{Files, Limits},
};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq)]
pub struct SandboxRecord {
    pub id: Id,
    pub owner: Id,
    pub machine: String,
    /// Counts its containers. Whatever concerns an earlier one is dropped.
    pub generation: u64,
    /// When its idle clocks started. A keep-alive puts that in the future.
    pub active_at: Timestamp,
    pub latest: Revision,
    pub storage: Storage,
    pub spec: Spec,
}

/// Where its files are. It is stored as JSON, so new fields need defaults.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Storage {
    pub files: Files,
    /// The latest, whether or not it has been restored since.
    pub archive: Option<Archive>,
    /// Scripts that make again what archives left out, until they have succeeded.
    pub installs_due: Vec<String>,
}

/// A status, and its place in the sandbox's history. It is stored as JSON too.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Revision {
    pub number: u64,
    pub at: Timestamp,
    pub(crate) tick: i64,
    pub status: Status,
    pub cause: Cause,
    pub archived: bool,
    /// What its container was made with, which is what is billed.
    pub size: Limits,
    pub warnings: Vec<Warning>,
}

impl SandboxRecord {
    pub fn new(owner: Id, machine: String, spec: Spec, files: Files) -> Self {
        let latest = Revision {
            number: 0,
            at: crate::now(),
            tick: crate::tick(),
            status: State::NotStarted.into(),
            cause: Cause::Created,
            archived: false,
            size: spec.limits,
            warnings: Vec::new(),
        };
        let (id, active_at) = (Id::random(), latest.at);
        Self { id, owner, machine, generation: 0, active_at, latest, storage: files.into(), spec }
    }

    /// Begins the next revision.
    pub fn revise(&mut self, status: Status, cause: Cause) {
        let latest = &mut self.latest;
        (latest.number, latest.at, latest.tick) = (latest.number + 1, crate::now(), crate::tick());
        if status == State::Starting.into() {
            latest.size = self.spec.limits;
        }
        (latest.status, latest.cause) = (status, cause);
        self.latest.archived = self.is_archived();
    }

    pub fn is_archived(&self) -> bool {
        self.storage.files == Files::Archive
    }

    /// The archive, while it is what holds the files.
    pub fn current_archive(&self) -> Option<&Archive> {
        self.storage.archive.as_ref().filter(|_| self.is_archived())
    }

    /// When its project goes for having been left paused or off.
    pub fn kept_until(&self) -> Option<Timestamp> {
        let kept_for = Duration::from_secs(self.spec.lifetime?.kept_for_s?.into());
        (!self.latest.status.takes_a_place()).then(|| self.latest.at + kept_for)
    }

    /// Whether anything is to happen to it if nobody asks.
    pub(crate) fn needs_owner(&self) -> bool {
        let Status { state, operation, .. } = self.latest.status;
        let is_at_rest = matches!(state, State::NotStarted | State::Off) && operation.is_none();
        !is_at_rest
            || self.storage.files == Files::Volume
            || self.spec.retention == Retention::Discard
            || self.spec.lifetime.is_some()
    }
}

impl From<Files> for Storage {
    fn from(files: Files) -> Self {
        Self { files, archive: None, installs_due: Vec::new() }
    }
}

impl Revision {
    /// In place of any earlier warning of its kind.
    pub fn warn(&mut self, warning: Warning) {
        self.warnings.retain(|earlier| earlier.kind != warning.kind);
        self.warnings.push(warning);
    }

    /// Without what only the sandbox's owner knows: progress, and the idle clocks.
    pub fn view(&self) -> SandboxView {
        SandboxView {
            state: self.status.state,
            operation: self.status.operation.map(|kind| OperationView { kind, progress: None }),
            archived: self.archived,
            actions: self.status.actions(),
            failure: self.status.failure.clone(),
            cause: self.cause,
            warnings: self.warnings.clone(),
            pauses_at: None,
            archives_at: None,
        }
    }
}

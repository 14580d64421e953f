//! The handle through which everything reaches a sandbox.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use jiff::Timestamp;
use parking_lot::Mutex;
use sablon_lifecycle::{Ask, Request};
use sablon_protocol::{
    Code, Error, Id, Result,
    api::{Cause, Operation, Process, State, Warning},
};
use sablon_store::{Revision, SandboxRecord};
use tokio::{
    sync::{mpsc, oneshot, watch},
    task::JoinHandle,
    time::timeout,
};

use crate::{
    Console, Context, Guest,
    activity::Activity,
    archive::{Advance, Rescue},
    configuration::Configuration,
    guest::Silence,
    metrics::Samples,
    owner::{Message, Reply},
};

#[derive(Clone)]
pub struct Sandbox {
    pub(crate) id: Id,
    pub(crate) context: Arc<Context>,
    pub(crate) owner: mpsc::UnboundedSender<Message>,
    pub(crate) snapshots: watch::Receiver<Snapshot>,
    pub(crate) live: Arc<Live>,
}

/// What the handles share, and the owner need not hear of.
pub(crate) struct Live {
    pub(crate) activity: Activity,
    /// What the guest was last told to run.
    pub(crate) applied: tokio::sync::Mutex<Option<Configuration>>,
    pub(crate) progress: watch::Sender<Advance>,
    pub(crate) samples: Mutex<Samples>,
    console: Console,
    pub(crate) foreground: Mutex<Option<JoinHandle<()>>>,
    /// The commands and terminals at the last pause, so that listing them wakes nothing.
    pub(crate) frozen: Mutex<Vec<Process>>,
    /// With the generation that it is meant for.
    pub(crate) rescue: Mutex<(u64, Weak<Rescue>)>,
    /// Whoever changes the versions holds it.
    pub(crate) versioning: Arc<tokio::sync::Mutex<()>>,
    /// Shared by those who edit the code, and taken whole to restore a version.
    pub(crate) editing: Arc<tokio::sync::RwLock<()>>,
}

impl Live {
    pub(crate) fn new(active_at: Timestamp) -> Self {
        Self {
            activity: Activity::since(active_at),
            applied: Default::default(),
            progress: Default::default(),
            samples: Default::default(),
            console: Default::default(),
            foreground: Default::default(),
            frozen: Default::default(),
            rescue: Default::default(),
            versioning: Default::default(),
            editing: Default::default(),
        }
    }
}

/// What the owner has made known.
#[derive(Clone)]
pub(crate) struct Snapshot {
    pub(crate) record: Arc<SandboxRecord>,
    pub(crate) guest: Option<Guest>,
}

impl Snapshot {
    pub(crate) fn ready_guest(&self) -> Option<Guest> {
        self.guest.clone().filter(|_| self.record.latest.status.is_ready())
    }

    pub(crate) fn failure(&self) -> Option<Error> {
        let failure = self.record.latest.status.failure.as_ref()?;
        Some(failure.reason.because(&failure.message))
    }

    pub(crate) fn is_paused_for_disk(&self) -> bool {
        let latest = &self.record.latest;
        (latest.status.state, latest.cause) == (State::Paused, Cause::DiskShortage)
    }
}

impl Sandbox {
    pub fn id(&self) -> &Id {
        &self.id
    }

    pub fn record(&self) -> Arc<SandboxRecord> {
        self.snapshots.borrow().record.clone()
    }

    /// Waits until the request is met, and returns the record as it was at that moment.
    /// The request goes ahead even if the caller stops waiting.
    pub async fn request(&self, request: Request, cause: Cause) -> Result<Arc<SandboxRecord>> {
        self.admit(request)?;
        Ok(self.ask_owner(|waiter| Message::Ask(Ask { request, cause, waiter })).await?.record)
    }

    /// Returns once the request has its place in line.
    pub async fn request_without_waiting(
        &self,
        request: Request,
        cause: Cause,
    ) -> Result<Arc<SandboxRecord>> {
        self.admit(request)?;
        let mut answer = self.ask_in_passing(request, cause);
        let in_line = self.ask_owner(Message::Ping).await?;
        // One that is refused outright has its answer by now.
        Ok(answer.try_recv().unwrap_or(Ok(in_line))?.record)
    }

    fn admit(&self, request: Request) -> Result<()> {
        self.live.activity.touch();
        if request == Request::Archive { self.require_unconfined() } else { Ok(()) }
    }

    /// The guest, for someone who looks at the preview. A failed sandbox gives its failure.
    pub async fn look(&self) -> Result<Guest> {
        self.guest_for(Request::Look, Cause::Preview).await
    }

    /// The guest, for a request that brings work. A failed sandbox is rebuilt.
    pub async fn serve(&self) -> Result<Guest> {
        self.guest_for(Request::Work, Cause::Request).await
    }

    /// The guest, if the sandbox runs, or if somebody else begins to start it within `patience`.
    /// This wakes nothing.
    pub async fn guest_if_awake(&self, patience: Duration) -> Option<Guest> {
        let mut snapshots = self.snapshots.clone();
        let is_rising = |now: &Snapshot| {
            matches!(now.record.latest.status.state, State::Starting | State::Waking)
        };
        let stirs = snapshots.wait_for(|now| is_rising(now) || now.ready_guest().is_some());
        drop(timeout(patience, stirs).await.ok()?);
        snapshots.wait_for(|now| !is_rising(now)).await.ok()?.ready_guest()
    }

    /// Waits until no transition is under way, or due for a new size.
    pub async fn settled(&self) {
        let is_settled = |now: &Snapshot| {
            let SandboxRecord { latest, spec, .. } = &*now.record;
            latest.status.intent().is_none()
                && !(latest.status.has_processes() && latest.size != spec.limits)
        };
        _ = self.snapshots.clone().wait_for(is_settled).await;
    }

    /// Waits until that guest no longer runs: it is paused, or gone.
    pub async fn outlive(&self, guest: &Guest) {
        let has_moved_on = |now: &Snapshot| now.ready_guest().as_ref() != Some(guest);
        _ = self.snapshots.clone().wait_for(has_moved_on).await;
    }

    /// Waits until, after that revision, somebody pauses, turns off, archives or deletes it.
    pub async fn put_away(&self, after: u64) {
        let is_put_away = |now: &Snapshot| {
            let Revision { number, cause, status, .. } = &now.record.latest;
            let is_rising = matches!(status.state, State::Starting | State::Waking);
            let has_just_failed = status.state == State::Failed && status.operation.is_none();
            (*number > after && *cause == Cause::Request)
                && !(status.is_ready() || is_rising || has_just_failed)
        };
        _ = self.snapshots.clone().wait_for(is_put_away).await;
    }

    pub fn console(&self) -> &Console {
        &self.live.console
    }

    pub(crate) fn running_guest(&self) -> Option<Guest> {
        self.snapshots.borrow().ready_guest()
    }

    pub(crate) async fn guest_for(&self, request: Request, cause: Cause) -> Result<Guest> {
        if let Some(guest) = self.running_guest() {
            return Ok(guest);
        }
        let answered =
            self.ask_owner(|waiter| Message::Ask(Ask { request, cause, waiter })).await?;
        answered.ready_guest().ok_or_else(|| answered.failure().unwrap_or(Silence::Lost.into()))
    }

    /// Changes the record and stores it.
    pub(crate) async fn edit(
        &self,
        edit: impl FnOnce(&mut SandboxRecord) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.ask_owner(|reply| Message::Edit(Box::new(edit), reply)).await.map(drop)
    }

    pub(crate) async fn warn(&self, warning: Warning) -> Result<()> {
        let warn = |record: &mut SandboxRecord| {
            record.latest.warn(warning);
            Ok(())
        };
        self.edit(warn).await
    }

    /// For a start, as it comes to a longer step.
    pub(crate) async fn begin_operation(&self, operation: Operation) -> Result<()> {
        self.ask_owner(|reply| Message::Operation(operation, reply)).await.map(drop)
    }

    pub(crate) fn ask_in_passing(
        &self,
        request: Request,
        cause: Cause,
    ) -> oneshot::Receiver<Result<Snapshot>> {
        let (waiter, answer) = oneshot::channel();
        self.tell_owner(Message::Ask(Ask { request, cause, waiter }));
        answer
    }

    pub(crate) async fn ask_owner(
        &self,
        message: impl FnOnce(Reply) -> Message,
    ) -> Result<Snapshot> {
        let (reply, answer) = oneshot::channel();
        self.tell_owner(message(reply));
        answer.await.map_err(|_| removed())?
    }

    pub(crate) fn tell_owner(&self, message: Message) {
        // Once the sandbox is removed, any reply is dropped with its message.
        _ = self.owner.send(message);
    }
}

pub(crate) fn removed() -> Error {
    Code::NotFound.because("The project has been removed.")
}

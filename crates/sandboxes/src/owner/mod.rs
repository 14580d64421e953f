//! The owner task: the only writer of a sandbox's state. Requests, timers, finished transitions and
//! the container's mishaps come to it; `lifecycle` decides, and it records and acts.

mod alarms;
mod recording;

use std::{sync::Arc, time::Duration};

use futures::future::{BoxFuture, OptionFuture};
use sablon_lifecycle::{Ask, Effect, Found, Input, Lifecycle, Request, Transition, recover};
use sablon_protocol::{
    Code, Result,
    api::{Cause, Operation, State},
    machine::{Container, Files, Mishap},
};
use sablon_store::{Revision, SandboxRecord};
use tokio::{
    sync::{mpsc, oneshot, watch},
    time::{Instant, sleep_until},
};

use self::alarms::Alarms;
use crate::{
    Context, Guest, Sandbox, lifetime,
    places::Place,
    sandbox::{Live, Snapshot},
    transitions::{self, Outcome},
};

/// How long a stop, a delete or a restart waits for a start before it cuts in.
const PATIENCE_WITH_A_START: Duration = Duration::from_secs(3);

pub(crate) type Reply = oneshot::Sender<Result<Snapshot>>;
type Edit = Box<dyn FnOnce(&mut SandboxRecord) -> Result<()> + Send>;

pub(crate) enum Message {
    Ask(Ask<Reply>),
    /// It happens on disk, or not at all.
    Edit(Edit, Reply),
    Ping(Reply),
    Operation(Operation, Reply),
    /// Of the container of that generation.
    Mishap(u64, Mishap),
    OutOfMemory {
        guest: Guest,
        command: Option<String>,
        reply: Reply,
    },
    /// The machine needs the memory of a paused sandbox.
    Shed,
}

pub(crate) struct Owner {
    sandbox: Sandbox,
    record: SandboxRecord,
    /// Revisions that could not be saved yet, as on a full disk.
    unsaved: Vec<Revision>,
    lifecycle: Lifecycle<Reply>,
    snapshots: watch::Sender<Snapshot>,
    guest: Option<Guest>,
    place: Option<Place>,
    under_way: Option<BoxFuture<'static, Result<Outcome>>>,
    alarms: Alarms,
}

impl Owner {
    /// `container` is the one that the machine has for this sandbox, if any, and whether it is frozen.
    pub(crate) fn spawn(
        context: Arc<Context>,
        record: SandboxRecord,
        container: Option<(Container, bool)>,
    ) -> Sandbox {
        let frozen = container.as_ref().is_some_and(|(_, frozen)| *frozen);
        let guest = container.map(|(it, _)| Guest::new(&context.machine.sockets, it.id));
        let status = record.latest.status.clone();
        let found = Found { container: guest.is_some(), frozen, archived: record.is_archived() };
        let (lifecycle, effects) = Lifecycle::resume(status.clone(), recover(status, found));
        let place =
            lifecycle.status().takes_a_place().then(|| context.places.take_regardless(&record));

        let (owner, messages) = mpsc::unbounded_channel();
        let snapshot = Snapshot { record: Arc::new(record.clone()), guest: guest.clone() };
        let ready = snapshot.ready_guest();
        let (publisher, snapshots) = watch::channel(snapshot);
        let (id, live) = (record.id.clone(), Arc::new(Live::new(record.active_at)));
        let sandbox = Sandbox { id, context, owner, snapshots, live };
        ready.into_iter().for_each(|guest| sandbox.follow_foreground(guest));
        if guest.is_some() {
            // The machine has restarted too, and no longer knows which names are allowed.
            let survivor = sandbox.clone();
            tokio::spawn(async move { survivor.restrict().await });
        }
        let this = Self {
            sandbox: sandbox.clone(),
            record,
            unsaved: Vec::new(),
            lifecycle,
            snapshots: publisher,
            guest,
            place,
            under_way: None,
            alarms: Alarms::default(),
        };
        tokio::spawn(this.run(effects, messages));
        sandbox
    }

    async fn run(
        mut self,
        recovery: Vec<Effect<Reply>>,
        mut messages: mpsc::UnboundedReceiver<Message>,
    ) {
        self.carry_out(recovery).await;
        while !self.lifecycle.is_removed() {
            let alarm = self.next_alarm();
            tokio::select! {
                Some(message) = messages.recv() => self.receive(message).await,
                Some(outcome) = OptionFuture::from(self.under_way.as_mut()) => {
                    self.finish(outcome).await;
                }
                Some(()) = OptionFuture::from(alarm.map(|(at, _)| sleep_until(at))) => {
                    self.ring().await;
                }
            }
        }
    }

    async fn receive(&mut self, message: Message) {
        match message {
            Message::Ask(Ask { request: Request::Archive, waiter, .. })
                if self.record.spec.fittings.keeps_layer =>
            {
                let lossy = "This sandbox keeps its whole file system, and an archive holds only \
                             /workspace and /data. Turn it off instead.";
                self.answer(waiter, Err(Code::Conflict.because(lossy)));
            }
            Message::Ask(ask) => self.feed(Input::Asked(ask)).await,
            // It may come from a transition that has been abandoned since.
            Message::Edit(_, reply) | Message::Operation(_, reply) if reply.is_closed() => {}
            Message::Edit(edit, reply) => {
                let edited = self.edit(edit).await;
                self.ring().await;
                self.answer(reply, edited);
            }
            Message::Operation(operation, reply) => {
                // From here on there may be files to archive, even if the start fails.
                if operation != Operation::Restoring {
                    self.record.storage.files = Files::Volume;
                }
                self.feed(Input::Progressed(operation)).await;
                self.answer(reply, Ok(()));
            }
            Message::Ping(reply) => self.answer(reply, Ok(())),
            Message::Mishap(generation, mishap) if generation == self.record.generation => {
                self.suffer(mishap).await;
            }
            Message::Mishap(..) => {}
            Message::OutOfMemory { guest, command, reply } => {
                if self.guest == Some(guest) {
                    self.fail_for_memory(command.as_deref()).await;
                }
                self.answer(reply, Ok(()));
            }
            Message::Shed => self.shed().await,
        }
    }

    async fn finish(&mut self, outcome: Result<Outcome>) {
        self.under_way = None;
        let (was, cause) = (self.record.latest.status.clone(), self.record.latest.cause);
        let outcome = match outcome {
            Ok(outcome) => self.take_in(outcome).await,
            Err(error) => Err(error),
        };
        match (was.intent(), &outcome) {
            (Some(Transition::Start), _) => self.sandbox.live.activity.touch(),
            (Some(Transition::Wake), _) => self.sandbox.resumed(),
            (Some(Transition::Archive), Err(error)) => self.put_off_archiving(error),
            (Some(Transition::Pause), Err(_)) => self.put_off_pausing(),
            _ => {}
        }
        if outcome.is_ok() {
            self.alarms.next_end = None;
            match was.intent() {
                Some(Transition::Start) if self.record.generation == 1 => {}
                Some(Transition::Start | Transition::Wake) => lifetime::renew(&mut self.record),
                _ => {}
            }
        }
        self.feed(Input::Finished(outcome)).await;
        // Whoever came as the pause was decided may have seen the sandbox as running.
        if (was.state, cause) == (State::Pausing, Cause::Idle) && self.was_used_since_idling() {
            self.ask(Request::Look, Cause::Activity).await;
        }
    }

    async fn take_in(&mut self, outcome: Outcome) -> Result<()> {
        match outcome {
            Outcome::Kept => {}
            Outcome::Started(guest) => {
                (self.guest, self.record.storage.files) = (Some(guest), Files::Volume);
            }
            Outcome::Stopped => self.guest = None,
            Outcome::Archived(written) => {
                self.edit(|record| written.keep_in(record)).await?;
                *self.sandbox.live.samples.lock() = Default::default();
            }
            Outcome::Erased => {
                (self.guest, self.record.storage) = (None, Files::Empty.into());
                self.record.latest.warnings.clear();
                // What they ran is gone, so they would only crash.
                self.record.spec.services.iter_mut().for_each(|service| service.enabled = false);
            }
        }
        Ok(())
    }

    async fn ask(&mut self, request: Request, cause: Cause) {
        self.feed(Input::Asked(Ask { request, cause, waiter: oneshot::channel().0 })).await;
    }

    async fn feed(&mut self, input: Input<Reply>) {
        let effects = self.lifecycle.handle(input, || {
            if self.place.is_none() {
                self.place = Some(self.sandbox.context.places.take(&self.record)?);
            }
            Ok(())
        });
        let cut_in = self.alarms.cut_in.unwrap_or_else(|| Instant::now() + PATIENCE_WITH_A_START);
        self.alarms.cut_in = self.lifecycle.is_holding_up().then_some(cut_in);
        if !self.lifecycle.status().takes_a_place() {
            self.place = None;
        }
        self.carry_out(effects).await;
    }

    async fn carry_out(&mut self, effects: Vec<Effect<Reply>>) {
        for effect in effects {
            match effect {
                Effect::Record(status, cause) => self.record(status, cause).await,
                Effect::Begin(transition) => {
                    if transition == Transition::Start {
                        self.record.generation += 1;
                        self.alarms.breakdown = None;
                    }
                    let (sandbox, generation) = (self.sandbox.clone(), self.record.generation);
                    let work = transitions::run(transition, sandbox, generation);
                    self.under_way = Some(Box::pin(work));
                }
                Effect::Abandon => self.under_way = None,
                Effect::Answer(reply, answer) => self.answer(reply, answer),
            }
        }
    }

    fn answer(&self, reply: Reply, answer: Result<()>) {
        _ = reply.send(answer.map(|()| self.snapshots.borrow().clone()));
    }
}

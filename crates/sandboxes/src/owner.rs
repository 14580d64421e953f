//! The owner task: the only writer of a sandbox's state. Requests, finished transitions and the
//! container's events come to it; `lifecycle` decides, and it records and acts.

use std::{sync::Arc, time::Duration};

use futures::future::{BoxFuture, OptionFuture};
use sablon_lifecycle::{Effect, Input, Lifecycle, Request, Spec, Transition, recover};
use sablon_protocol::{
    Code, Error, Result,
    api::Operation,
    machine::{Container, Event, EventKind, Files},
};
use sablon_store::SandboxRecord;
use tokio::{
    sync::{mpsc, oneshot, watch},
    time::{Instant, sleep_until},
};

use crate::{
    Context, Guest, Sandbox,
    places::Place,
    sandbox::Snapshot,
    transitions::{self, Outcome},
};

/// How long a stop, a delete or a restart waits for a start before it cuts in.
const PATIENCE_WITH_A_START: Duration = Duration::from_secs(3);

pub(crate) type Reply = oneshot::Sender<Result<Snapshot>>;
type Edit = Box<dyn FnOnce(&mut Spec) -> Result<()> + Send>;

pub(crate) enum Message {
    Request(Request, Reply),
    Edit(Edit, Reply),
    Ping(Reply),
    Progress { generation: u64, operation: Operation },
    Container(Event),
}

pub(crate) struct Owner {
    sandbox: Sandbox,
    record: SandboxRecord,
    lifecycle: Lifecycle<Reply>,
    snapshots: watch::Sender<Snapshot>,
    guest: Option<Guest>,
    place: Option<Place>,
    under_way: Option<BoxFuture<'static, Result<Outcome>>>,
    /// Kept until the transition under way is over, which may make it moot.
    mishap: Option<Event>,
    cut_in_at: Option<Instant>,
}

impl Owner {
    /// `container` is the one that the machine has for this sandbox, if any.
    pub(crate) fn spawn(
        context: Arc<Context>,
        record: SandboxRecord,
        container: Option<Container>,
    ) -> Sandbox {
        let guest = container.map(|it| Guest::new(&context.machine.sockets, it.id));
        let status = record.latest.status.clone();
        let (lifecycle, effects) =
            Lifecycle::resume(status.clone(), recover(status, guest.is_some()));
        let place = lifecycle.status().takes_a_place().then(|| context.places.take_regardless());

        let (owner, messages) = mpsc::unbounded_channel();
        let snapshot = Snapshot { record: Arc::new(record.clone()), guest: guest.clone() };
        let (publisher, snapshots) = watch::channel(snapshot);
        let id = record.id.clone();
        let sandbox = Sandbox { id, context, owner, snapshots, applied: Arc::default() };
        let this = Self {
            sandbox: sandbox.clone(),
            record,
            lifecycle,
            snapshots: publisher,
            guest,
            place,
            under_way: None,
            mishap: None,
            cut_in_at: None,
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
            tokio::select! {
                Some(message) = messages.recv() => self.receive(message).await,
                Some(outcome) = OptionFuture::from(self.under_way.as_mut()) => {
                    self.finish(outcome).await;
                }
                Some(()) = OptionFuture::from(self.cut_in_at.map(sleep_until)) => {
                    self.cut_in_at = None;
                    self.feed(Input::OutOfPatience).await;
                }
            }
            if self.under_way.is_none()
                && let Some(event) = self.mishap.take()
                && event.container.generation == self.record.generation
            {
                self.feed(Input::Broke(describe(event.kind, &self.record.spec))).await;
            }
        }
    }

    async fn receive(&mut self, message: Message) {
        match message {
            Message::Request(request, reply) => self.feed(Input::Asked(request, reply)).await,
            Message::Edit(edit, reply) => {
                let edited = self.edit(edit).await;
                self.answer(reply, edited);
            }
            Message::Ping(reply) => self.answer(reply, Ok(())),
            Message::Progress { generation, operation } => {
                if generation == self.record.generation {
                    self.feed(Input::Progressed(operation)).await;
                }
            }
            Message::Container(event) => {
                if event.container.generation == self.record.generation {
                    self.mishap = Some(event);
                }
            }
        }
    }

    async fn edit(&mut self, edit: Edit) -> Result<()> {
        let mut edited = self.record.clone();
        edit(&mut edited.spec)?;
        self.sandbox.context.store.save_sandbox(&edited).await?;
        self.record = edited;
        self.publish();
        Ok(())
    }

    async fn finish(&mut self, outcome: Result<Outcome>) {
        self.under_way = None;
        let outcome = outcome.map(|outcome| match outcome {
            Outcome::Kept => {}
            Outcome::Started(guest) => {
                (self.guest, self.record.files) = (Some(guest), Files::Volume)
            }
            Outcome::Stopped => self.guest = None,
            Outcome::Erased => {
                (self.guest, self.record.files) = (None, Files::Empty);
                // What they ran is gone, so they would only crash.
                self.record.spec.services.iter_mut().for_each(|service| service.enabled = false);
            }
        });
        self.feed(Input::Finished(outcome)).await;
    }

    async fn feed(&mut self, input: Input<Reply>) {
        let effects = self.lifecycle.handle(input, || {
            if self.place.is_none() {
                self.place = Some(self.sandbox.context.places.take()?);
            }
            Ok(())
        });
        if !self.lifecycle.status().takes_a_place() {
            self.place = None;
        }
        let cut_in_at = self.cut_in_at.unwrap_or_else(|| Instant::now() + PATIENCE_WITH_A_START);
        self.cut_in_at = self.lifecycle.is_holding_up().then_some(cut_in_at);
        self.carry_out(effects).await;
    }

    async fn carry_out(&mut self, effects: Vec<Effect<Reply>>) {
        for effect in effects {
            match effect {
                Effect::Record(status) => {
                    tracing::debug!(sandbox = %self.record.id, "{status:?}");
                    self.record.latest = self.record.latest.followed_by(status);
                    // A failure is logged, and the next write or start-up makes up for it.
                    // Stopping must work with a full disk too.
                    _ = self.sandbox.context.store.save_sandbox(&self.record).await;
                    self.publish();
                }
                Effect::Begin(transition) => {
                    self.record.generation += u64::from(transition == Transition::Start);
                    let (sandbox, generation) = (self.sandbox.clone(), self.record.generation);
                    let work = transitions::run(transition, sandbox, generation);
                    self.under_way = Some(Box::pin(work));
                }
                Effect::Answer(reply, answer) => self.answer(reply, answer),
            }
        }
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

    fn answer(&self, reply: Reply, answer: Result<()>) {
        _ = reply.send(answer.map(|()| self.snapshots.borrow().clone()));
    }
}

fn describe(mishap: EventKind, spec: &Spec) -> Error {
    match mishap {
        EventKind::Ended => Code::UnexpectedStop
            .because("The sandbox stopped unexpectedly. Its files are intact. Restart it."),
        EventKind::OutOfMemory => Code::OutOfMemory.because(format!(
            "The sandbox ran out of memory: its limit is {} MB. Restart it. If this happens \
             again, run lighter commands or raise the limit.",
            spec.limits.memory_mb
        )),
    }
}

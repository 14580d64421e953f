//! The handle through which everything reaches a sandbox.

use std::{io, sync::Arc, time::Duration};

use sablon_lifecycle::{Request, Spec};
use sablon_protocol::{
    Code, Error, Id, Result,
    api::{SandboxView, State},
    guest,
    wire::Connection,
};
use sablon_store::SandboxRecord;
use serde::de::DeserializeOwned;
use tokio::{
    sync::{Mutex, mpsc, oneshot, watch},
    time::timeout,
};

use crate::{
    Context, Guest,
    configuration::Configuration,
    guest::{PATIENCE, Silence, within},
    owner::{Message, Reply},
};

/// How long after a connection breaks the owner may take to learn why.
const NEWS_DELAY: Duration = Duration::from_secs(2);
const ATTEMPTS: usize = 5;

#[derive(Clone)]
pub struct Sandbox {
    pub(crate) id: Id,
    pub(crate) context: Arc<Context>,
    pub(crate) owner: mpsc::UnboundedSender<Message>,
    pub(crate) snapshots: watch::Receiver<Snapshot>,
    /// What the guest was last told to run.
    pub(crate) applied: Arc<Mutex<Option<Configuration>>>,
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

    fn failure(&self) -> Option<Error> {
        let failure = self.record.latest.status.failure.as_ref()?;
        Some(failure.reason.because(&failure.message))
    }
}

/// A request that a guest has accepted, with the connection for what follows.
pub(crate) struct Exchange<T> {
    pub(crate) reply: T,
    pub(crate) connection: Connection,
    pub(crate) guest: Guest,
}

impl Sandbox {
    pub fn record(&self) -> Arc<SandboxRecord> {
        self.snapshots.borrow().record.clone()
    }

    pub fn view(&self) -> SandboxView {
        self.record().latest.status.view()
    }

    /// Waits until the request is met, and returns the record as it was at that moment.
    /// The request goes ahead even if the caller stops waiting.
    pub async fn request(&self, request: Request) -> Result<Arc<SandboxRecord>> {
        Ok(self.ask_owner(|reply| Message::Request(request, reply)).await?.record)
    }

    /// Returns once the request has its place in line.
    pub async fn request_without_waiting(&self, request: Request) -> Result<Arc<SandboxRecord>> {
        let (reply, mut answer) = oneshot::channel();
        self.tell_owner(Message::Request(request, reply))?;
        let in_line = self.ask_owner(Message::Ping).await?;
        // One that is refused outright has its answer by now.
        Ok(answer.try_recv().unwrap_or(Ok(in_line))?.record)
    }

    /// The guest, for a request that only looks. A failed sandbox gives its failure.
    pub async fn look(&self) -> Result<Guest> {
        self.guest_for(Request::Look).await
    }

    /// Changes the spec and stores it. The guest is not told.
    pub(crate) async fn edit_spec(
        &self,
        edit: impl FnOnce(&mut Spec) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.ask_owner(|reply| Message::Edit(Box::new(edit), reply)).await.map(drop)
    }

    pub(crate) async fn guest_for(&self, need: Request) -> Result<Guest> {
        if let Some(guest) = self.snapshots.borrow().ready_guest() {
            return Ok(guest);
        }
        let answered = self.ask_owner(|reply| Message::Request(need, reply)).await?;
        answered.ready_guest().ok_or_else(|| answered.failure().unwrap_or(Silence::Lost.into()))
    }

    pub(crate) async fn ask_guest<T>(&self, need: Request, request: guest::Request) -> Result<T>
    where
        T: DeserializeOwned,
    {
        Ok(self.exchange(need, request).await?.reply)
    }

    /// Gets the sandbox running, and has its guest accept a request.
    pub(crate) async fn exchange<T: DeserializeOwned>(
        &self,
        need: Request,
        request: guest::Request,
    ) -> Result<Exchange<T>> {
        for _ in 0..ATTEMPTS {
            let guest = self.guest_for(need).await?;
            let call = async {
                // What changed while the sandbox was paused takes effect before any new work.
                self.configure(&guest).await?;
                guest.call(&request, PATIENCE).await
            };
            match self.keeping_awake(call).await? {
                Ok((reply, connection)) => {
                    return Ok(Exchange { reply: reply?, connection, guest });
                }
                Err(Silence::Unheard) => self.news_of(&guest).await,
                Err(silence) => return Err(self.explain(&guest, silence).await),
            }
        }
        Err(Silence::Unheard.into())
    }

    /// A later step of an exchange.
    pub(crate) async fn follow_up<T>(
        &self,
        guest: &Guest,
        patience: Duration,
        step: impl Future<Output = io::Result<T>>,
    ) -> Result<T> {
        match self.keeping_awake(within(patience, step)).await? {
            Ok(done) => Ok(done),
            Err(silence) => Err(self.explain(guest, silence).await),
        }
    }

    /// Resumes the sandbox if a pause overtakes a short exchange, as if the pause had come first.
    pub(crate) async fn keeping_awake<T>(&self, exchange: impl Future<Output = T>) -> Result<T> {
        let mut snapshots = self.snapshots.clone();
        let is_paused = |now: &Snapshot| now.record.latest.status.state == State::Paused;
        let keep_awake = async {
            while snapshots.wait_for(is_paused).await.is_ok() {
                self.request(Request::Look).await?;
            }
            Err(removed())
        };
        tokio::select! {
            biased;
            done = exchange => Ok(done),
            refused = keep_awake => refused,
        }
    }

    /// Says why a guest fell silent: with the sandbox's failure, if that is the cause.
    pub(crate) async fn explain(&self, guest: &Guest, silence: Silence) -> Error {
        if !matches!(silence, Silence::TimedOut) {
            self.news_of(guest).await;
        }
        self.snapshots.borrow().failure().unwrap_or(silence.into())
    }

    /// Waits a moment for the owner to notice that this guest is gone.
    async fn news_of(&self, guest: &Guest) {
        let mut snapshots = self.snapshots.clone();
        let has_moved_on = |now: &Snapshot| now.ready_guest().as_ref() != Some(guest);
        _ = timeout(NEWS_DELAY, snapshots.wait_for(has_moved_on)).await;
    }

    async fn ask_owner(&self, message: impl FnOnce(Reply) -> Message) -> Result<Snapshot> {
        let (reply, answer) = oneshot::channel();
        self.tell_owner(message(reply))?;
        answer.await.map_err(|_| removed())?
    }

    pub(crate) fn tell_owner(&self, message: Message) -> Result<()> {
        self.owner.send(message).map_err(|_| removed())
    }
}

fn removed() -> Error {
    Code::NotFound.because("The project has been removed.")
}

//! Speaking to the guest on someone's behalf. That starts the sandbox, and counts as activity.

use std::{io, time::Duration};

use sablon_lifecycle::Request;
use sablon_protocol::{
    Error, Result,
    api::{Cause, State},
    guest::{self, Io},
    wire::Connection,
};
use serde::de::DeserializeOwned;
use tokio::time::timeout;

use crate::{
    Guest, Hold, Sandbox,
    guest::{PATIENCE, Silence, within},
    places::machine_disk_full,
    sandbox::{Snapshot, removed},
};

/// How long after a connection breaks the owner may take to learn why.
const NEWS_DELAY: Duration = Duration::from_secs(2);
const ATTEMPTS: usize = 5;

/// A request that a guest has accepted, with the connection for what follows.
pub(crate) struct Exchange<T> {
    pub(crate) reply: T,
    pub(crate) connection: Connection,
    pub(crate) guest: Guest,
    pub(crate) hold: Hold,
}

impl Sandbox {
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
        let hold = self.in_use();
        for _ in 0..ATTEMPTS {
            let guest = self.guest_for(need, cause_of(&request)).await?;
            let call = async {
                // What changed while the sandbox was paused takes effect before any new work.
                self.configure(&guest).await?;
                guest.call(&request, PATIENCE).await
            };
            match self.keeping_awake(call).await? {
                Ok((reply, connection)) => {
                    return Ok(Exchange { reply: reply?, connection, guest, hold });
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
            loop {
                if snapshots.wait_for(is_paused).await.map_err(|_| removed())?.is_paused_for_disk()
                {
                    return Err(machine_disk_full());
                }
                self.request(Request::Look, Cause::Activity).await?;
            }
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
        _ = timeout(NEWS_DELAY, self.outlive(guest)).await;
    }
}

fn cause_of(request: &guest::Request) -> Cause {
    use guest::Request::{
        Hello, Kill, Programs, RestartService, Services, Spawn, SpawnDetached, Steer,
    };
    match request {
        Spawn(guest::Spawn { io: Io::Terminal(_), .. }) => Cause::Terminal,
        Spawn(_) | SpawnDetached(_) | Kill { .. } | Programs { .. } | Steer { .. } => {
            Cause::Command
        }
        Hello | Services | RestartService { .. } => Cause::Service,
        _ => Cause::File,
    }
}

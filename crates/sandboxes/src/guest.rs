//! The server's line to the guest of one container. Users have root in there, so nothing that it
//! says, or fails to say, is trusted.

use std::{io, net::SocketAddrV4, path::PathBuf, sync::Arc, time::Duration};

use sablon_protocol::{
    Code, Error, Id, Result, Slug,
    guest::Request,
    machine::Sockets,
    wire::{self, Connection, Line},
};
use serde::de::DeserializeOwned;
use tokio::{net::UnixStream, time::timeout};

/// How long a guest may keep silent when it owes a reply.
pub(crate) const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Debug, Clone, PartialEq)]
pub struct Guest(Arc<Address>);

#[derive(Debug, PartialEq)]
struct Address {
    container: Id,
    socket: PathBuf,
}

/// Why there is no reply.
#[derive(Debug)]
pub(crate) enum Silence {
    /// The guest never read the request, so it is safe to send it again.
    Unheard,
    Lost,
    TimedOut,
}

impl Guest {
    pub(crate) fn new(sockets: &Sockets, container: Id) -> Self {
        Self(Arc::new(Address { socket: sockets.guest(&container), container }))
    }

    pub fn container(&self) -> &Id {
        &self.0.container
    }

    /// A connection to a port that something in the sandbox listens on.
    pub async fn tunnel(&self, port: u16) -> Result<UnixStream> {
        let (reply, connection) = self.call(&Request::Tunnel { port }, PATIENCE).await?;
        reply.and_then(|()| Ok(connection.into_stream().map_err(Silence::from)?))
    }

    /// Waits for something in the sandbox to connect to that name, at that loopback address.
    pub async fn accept(&self, name: Slug, address: SocketAddrV4) -> Result<Line> {
        self.line(&Request::Accept { name, address }, Duration::MAX).await
    }

    /// As [`Self::tunnel`], for a program that may speak first.
    pub async fn dial(&self, port: u16) -> Result<Line> {
        self.line(&Request::Tunnel { port }, PATIENCE).await
    }

    async fn line(&self, request: &Request, patience: Duration) -> Result<Line> {
        let (reply, connection) = self.call(request, patience).await?;
        reply.map(|()| connection.into_line())
    }

    pub(crate) async fn ask<T: DeserializeOwned>(&self, request: &Request) -> Result<T> {
        self.call(request, PATIENCE).await?.0
    }

    /// For a guest that is frozen, and will answer when it resumes.
    pub(crate) async fn send(&self, request: &Request) -> Result<Connection, Silence> {
        within(PATIENCE, wire::send(&self.0.socket, request)).await
    }

    pub(crate) async fn call<T: DeserializeOwned>(
        &self,
        request: &Request,
        patience: Duration,
    ) -> Result<(Result<T>, Connection), Silence> {
        within(patience, wire::call(&self.0.socket, request)).await
    }
}

pub(crate) async fn within<T>(
    patience: Duration,
    exchange: impl Future<Output = io::Result<T>>,
) -> Result<T, Silence> {
    Ok(timeout(patience, exchange).await.map_err(|_| Silence::TimedOut)??)
}

impl From<io::Error> for Silence {
    fn from(error: io::Error) -> Self {
        use io::ErrorKind::{BrokenPipe, ConnectionRefused, ConnectionReset, NotFound, WouldBlock};
        match error.kind() {
            // A Unix socket is reset only when its peer closes it with bytes unread.
            NotFound | ConnectionRefused | ConnectionReset | BrokenPipe => Self::Unheard,
            // Its backlog is full: the guest has stopped accepting.
            WouldBlock => Self::TimedOut,
            _ => Self::Lost,
        }
    }
}

impl From<Silence> for Error {
    fn from(silence: Silence) -> Self {
        match silence {
            Silence::TimedOut => Code::Unresponsive
                .because("The sandbox did not answer in time. If that goes on, restart it."),
            Silence::Unheard | Silence::Lost => Code::Interrupted
                .because("The sandbox was stopped or restarted before this could finish."),
        }
    }
}

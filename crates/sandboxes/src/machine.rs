//! The server's line to the machine.

use std::{io, time::Duration};

use sablon_protocol::{
    Code, Error, Result,
    machine::{Request, Sockets},
    wire::{self, Connection},
};
use serde::de::DeserializeOwned;
use tokio::time::sleep;

#[derive(Clone)]
pub(crate) struct Machine {
    pub(crate) sockets: Sockets,
}

impl Machine {
    pub(crate) async fn ask<T: DeserializeOwned>(&self, request: Request) -> Result<T> {
        Ok(self.open(request).await?.0)
    }

    /// The reply, and the connection for what follows it.
    pub(crate) async fn open<T>(&self, request: Request) -> Result<(T, Connection)>
    where
        T: DeserializeOwned,
    {
        match wire::call(&self.sockets.machine(), &request).await {
            Ok((reply, connection)) => Ok((reply?, connection)),
            Err(cause) => Err(lost(cause).await),
        }
    }
}

/// When the machine dies the server is restarted with it, and then finishes every transition
/// that was recorded. Waiting for that keeps a sandbox from being marked as failed in between.
pub(crate) async fn lost(cause: io::Error) -> Error {
    sleep(Duration::from_secs(2)).await;
    tracing::error!("the machine process cannot be reached: {cause}");
    Code::MachineUnavailable.because("The machine did not answer. Try again in a moment.")
}

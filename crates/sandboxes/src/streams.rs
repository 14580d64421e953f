//! The two halves of a connection to a command or a terminal.

use std::time::Duration;

use bytes::Bytes;
use sablon_protocol::{
    Code, Id, Result,
    api::{Control, Exit, Notice},
    guest::Request,
    wire::{self, Frame, Reader, Writer},
};
use tokio::{task::JoinSet, time::Instant};

use crate::{
    Guest, Sandbox,
    guest::{Silence, within},
};

/// How long after a command's timeout the guest may take to report it.
const KILL_TIME: Duration = Duration::from_secs(15);

#[derive(Debug)]
pub enum Output {
    Stdout(Bytes),
    Stderr(Bytes),
    Notice(Notice),
}

/// Errors are not reported here: input that a process no longer takes is no fault, and the output
/// tells what became of it.
pub struct ProcessInput(pub(crate) Writer);

impl ProcessInput {
    pub async fn write(&mut self, data: &[u8]) {
        _ = self.0.data(data).await;
    }

    pub async fn control(&mut self, control: Control) {
        _ = self.0.message(&control).await;
    }
}

pub struct ProcessOutput {
    pub(crate) sandbox: Sandbox,
    pub(crate) guest: Guest,
    pub(crate) reader: Reader,
    pub(crate) first: Option<Notice>,
    pub(crate) times_out_at: Option<Instant>,
    pub(crate) leash: Option<Leash>,
    /// Writes input that came with the request.
    pub(crate) feeding: JoinSet<()>,
    pub(crate) ended: bool,
}

impl ProcessOutput {
    /// Begins with [`Notice::Attached`], and ends after [`Notice::Exit`] or [`Notice::Error`].
    pub async fn next(&mut self) -> Option<Output> {
        if self.ended {
            return None;
        }
        let output = match self.read().await {
            Ok(output) => output,
            Err(silence) => Output::Notice(self.last_word(silence).await),
        };
        self.ended = matches!(output, Output::Notice(Notice::Exit(_) | Notice::Error { .. }));
        Some(output)
    }

    async fn read(&mut self) -> Result<Output, Silence> {
        if let Some(first) = self.first.take() {
            return Ok(Output::Notice(first));
        }
        let time_left = |at: Instant| at.saturating_duration_since(Instant::now()) + KILL_TIME;
        let patience = self.times_out_at.map_or(Duration::MAX, time_left);
        Ok(match within(patience, self.reader.frame()).await?.ok_or(Silence::Lost)? {
            Frame::Data(data) => Output::Stdout(data),
            Frame::Stderr(data) => Output::Stderr(data),
            Frame::Message(message) => {
                let notice = wire::parse(&message)?;
                if let (Notice::Exit(_), Some(leash)) = (&notice, &mut self.leash) {
                    leash.0 = None;
                }
                Output::Notice(notice)
            }
        })
    }

    async fn last_word(&self, silence: Silence) -> Notice {
        let error = self.sandbox.explain(&self.guest, silence).await;
        let exit = Exit::default();
        match error.code {
            Code::OutOfMemory => Notice::Exit(Exit { exit_code: 137, out_of_memory: true, ..exit }),
            Code::Unresponsive => Notice::Exit(Exit { exit_code: 124, timed_out: true, ..exit }),
            code => Notice::Error { code, message: error.message },
        }
    }
}

/// Kills a command when whoever ran it has gone. The guest would not do so for a closed
/// connection, because commands outlive a crash of the server.
pub(crate) struct Leash(Option<(Sandbox, Id)>);

impl Leash {
    pub(crate) fn new(sandbox: Sandbox, process: Id) -> Self {
        Self(Some((sandbox, process)))
    }
}

impl Drop for Leash {
    fn drop(&mut self) {
        if let Some((sandbox, process)) = self.0.take()
            && let Some(guest) = sandbox.snapshots.borrow().guest.clone()
        {
            tokio::spawn(async move { guest.ask::<()>(&Request::Kill { process }).await });
        }
    }
}

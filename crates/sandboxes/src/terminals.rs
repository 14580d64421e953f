//! Terminals, which run on while nobody is attached.

use std::time::Duration;

use sablon_lifecycle::Request::Work;
use sablon_protocol::{
    Code, Id, Result,
    api::{NewTerminal, Process, State},
    guest::{Io, Request, Spawn},
};

use crate::{
    Guest, ProcessInput, ProcessOutput, Sandbox, check_command, check_env, guest::PATIENCE,
};

/// A guest that does not answer must not hold up a pause.
const LAST_LOOK: Duration = Duration::from_millis(200);

impl Sandbox {
    pub async fn open_terminal(&self, new: NewTerminal) -> Result<Process> {
        new.command.as_deref().map(check_command).transpose()?;
        check_env(&new.env)?;
        let NewTerminal { command, cwd, env, size } = new;
        let io = Io::Terminal(size.unwrap_or_default());
        let spawn =
            Spawn { id: Id::random(), command, cwd, env, timeout_ms: None, io, program: None };
        let opened = self.exchange(Work, Request::Spawn(spawn)).await?;
        self.follow_foreground(opened.guest);
        Ok(opened.reply)
    }

    pub async fn terminals(&self) -> Result<Vec<Process>> {
        Ok(self.processes().await?.into_iter().filter(|process| process.terminal).collect())
    }

    /// Typing is activity, and wakes the sandbox. Being attached is not, and does not.
    pub async fn attach(&self, process: Id, offset: u64) -> Result<(ProcessInput, ProcessOutput)> {
        let (guest, attach) = (self.require_container()?, Request::Attach { process, offset });
        let (mut input, output) = if self.record().latest.status.is_ready() {
            let (reply, connection) = guest.call(&attach, PATIENCE).await?;
            self.attached(guest.clone(), connection, Some(reply?))
        } else {
            self.attached(guest.clone(), guest.send(&attach).await?, None)
        };
        input.typist = Some((self.clone(), guest));
        Ok((input, output))
    }

    /// This starts nothing.
    pub(crate) async fn processes(&self) -> Result<Vec<Process>> {
        if self.record().latest.status.state == State::Waking {
            self.settled().await;
        }
        let frozen = || self.require_container().map(|_| self.live.frozen.lock().clone());
        Ok(self.glance(Request::Processes).await?.or_else(|| frozen().ok()).unwrap_or_default())
    }

    pub(crate) async fn note_processes(&self) {
        if let Ok(guest) = self.require_container()
            && let Ok((Ok(processes), _)) = guest.call(&Request::Processes, LAST_LOOK).await
        {
            *self.live.frozen.lock() = processes;
        }
    }

    pub(crate) fn require_container(&self) -> Result<Guest> {
        let snapshot = self.snapshots.borrow();
        let guest =
            snapshot.guest.clone().filter(|_| snapshot.record.latest.status.has_processes());
        let gone = "There is no such command or terminal: the sandbox is not running.";
        guest.ok_or_else(|| Code::NotFound.because(gone))
    }
}

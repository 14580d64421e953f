//! Terminals, which run on while nobody is attached.

use sablon_lifecycle::Request::{Look, Work};
use sablon_protocol::{
    Code, Id, Result,
    api::{NewTerminal, Process},
    guest::{Io, Request, Spawn},
};

use crate::{ProcessInput, ProcessOutput, Sandbox, check_command, check_env};

impl Sandbox {
    pub async fn open_terminal(&self, new: NewTerminal) -> Result<Process> {
        new.command.as_deref().map(check_command).transpose()?;
        check_env(&new.env)?;
        let NewTerminal { command, cwd, env, size } = new;
        let io = Io::Terminal(size.unwrap_or_default());
        let spawn = Spawn { id: Id::random(), command, cwd, env, timeout_ms: None, io };
        self.ask_guest(Work, Request::Spawn(spawn)).await
    }

    pub async fn terminals(&self) -> Result<Vec<Process>> {
        Ok(self.processes().await?.into_iter().filter(|process| process.terminal).collect())
    }

    pub async fn attach(&self, process: Id, offset: u64) -> Result<(ProcessInput, ProcessOutput)> {
        self.require_container()?;
        Ok(self.attached(self.exchange(Look, Request::Attach { process, offset }).await?))
    }

    /// Processes end with their container, so none is made just to look for them.
    pub(crate) async fn processes(&self) -> Result<Vec<Process>> {
        match self.require_container() {
            Ok(()) => self.ask_guest(Look, Request::Processes).await,
            Err(_) => Ok(Vec::new()),
        }
    }

    pub(crate) fn require_container(&self) -> Result<()> {
        let snapshot = self.snapshots.borrow();
        let is_alive = snapshot.guest.is_some() && snapshot.record.latest.status.has_processes();
        let gone = "There is no such command or terminal: the sandbox is not running.";
        is_alive.then_some(()).ok_or_else(|| Code::NotFound.because(gone))
    }
}

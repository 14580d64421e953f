//! Commands that outlive whoever started them, and reaching one later.

use std::time::Duration;

use sablon_lifecycle::Request::{Look, Work};
use sablon_protocol::{
    Code, Env, Id, Result,
    api::{Control, Exec, Process},
    guest::{Io, Program, Request, RunningProgram, Spawn},
};

use crate::{
    ProcessInput, ProcessOutput, Sandbox,
    commands::{spawn_of, timeout_of},
    exchange::Exchange,
    guest::Silence,
};

/// Input and controls for a process, from someone who does not read its output.
pub struct Steering {
    sandbox: Sandbox,
    exchange: Exchange<()>,
}

impl Sandbox {
    /// It has no timeout unless it says so, and takes its input from whoever attaches to it.
    /// Like a service, it is not activity.
    pub async fn start_command(&self, exec: Exec) -> Result<Process> {
        if exec.stdin.is_some() {
            return Err(Code::InvalidRequest.because("Attach to the command to send it input."));
        }
        let timeout = exec.timeout_s.map(|_| timeout_of(&exec)).transpose()?;
        self.ask_guest(Work, Request::SpawnDetached(spawn_of(&exec, timeout, true)?)).await
    }

    /// With no shell. Dropping either half hangs up, and leaves it running.
    pub async fn start_program(
        &self,
        program: Program,
        env: Env,
        io: Io,
        timeout: Option<Duration>,
    ) -> Result<(ProcessInput, ProcessOutput)> {
        let (program, timeout_ms) = (Some(program), timeout.map(|it| it.as_millis() as u64));
        let spawn =
            Spawn { id: Id::random(), command: None, cwd: None, env, timeout_ms, io, program };
        let Exchange { reply, connection, guest, .. } =
            self.exchange(Work, Request::Spawn(spawn)).await?;
        Ok(self.attached(guest, connection, Some(reply)))
    }

    /// Those that run, or the one with that pid.
    pub async fn programs(&self, pid: Option<u32>) -> Result<Vec<RunningProgram>> {
        self.ask_guest(Look, Request::Programs { pid }).await
    }

    pub async fn steer(&self, process: Id) -> Result<Steering> {
        self.require_container()?;
        let exchange = self.exchange(Look, Request::Steer { process }).await?;
        Ok(Steering { sandbox: self.clone(), exchange })
    }

    /// Returns once it has been obeyed.
    pub async fn control(&self, process: Id, control: Control) -> Result<()> {
        let mut steering = self.steer(process).await?;
        _ = steering.exchange.connection.writer.message(&control).await;
        steering.finish().await
    }
}

impl Steering {
    /// False once the guest has refused some, which [`Self::finish`] then explains.
    pub async fn write(&mut self, data: &[u8]) -> bool {
        self.exchange.connection.writer.data(data).await.is_ok()
    }

    /// Waits until the process has taken it all, which is as long as the process likes.
    pub async fn finish(self) -> Result<()> {
        let Exchange { mut connection, guest, hold: _hold, .. } = self.exchange;
        _ = connection.writer.end_body().await;
        match connection.reader.message().await {
            Ok(outcome) => outcome,
            Err(_) => Err(self.sandbox.explain(&guest, Silence::Lost).await),
        }
    }
}

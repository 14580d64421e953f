//! Commands, whole or streamed.

use std::time::Duration;

use sablon_lifecycle::Request::{Look, Work};
use sablon_protocol::{
    Code, Id, Result,
    api::{Control, Exec, ExecResult, Notice, Process},
    guest::{Io, Request, Spawn},
};
use tokio::time::Instant;

use crate::{
    Output, ProcessInput, ProcessOutput, Sandbox, check_env,
    exchange::Exchange,
    guest::Silence,
    streams::{Foreground, Leash},
};

const DEFAULT_TIMEOUT: Duration = Duration::from_mins(10);
const MAX_TIMEOUT: Duration = Duration::from_hours(24);
/// Of each stream, in a whole result.
const MAX_KEPT_BYTES: usize = 4 << 20;

impl Sandbox {
    /// Runs a command to its end.
    pub async fn exec(&self, exec: Exec) -> Result<ExecResult> {
        let mut output = self.stream(exec).await?;
        let (mut stdout, mut stderr, mut truncated) = (Vec::new(), Vec::new(), false);
        while let Some(part) = output.next().await {
            match part {
                Output::Stdout(data) => truncated |= keep(&mut stdout, &data),
                Output::Stderr(data) => truncated |= keep(&mut stderr, &data),
                Output::Notice(Notice::Attached(_)) => {}
                Output::Notice(Notice::Skipped { .. }) => truncated = true,
                Output::Notice(Notice::Error { code, message }) => {
                    return Err(code.because(message));
                }
                Output::Notice(Notice::Exit(exit)) => {
                    let [stdout, stderr] =
                        [stdout, stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
                    return Ok(ExecResult { exit, stdout, stderr, truncated });
                }
            }
        }
        Err(Silence::Lost.into())
    }

    /// Starts a command whose whole input is in the request. Dropping the output kills it.
    pub async fn stream(&self, exec: Exec) -> Result<ProcessOutput> {
        let (mut input, mut output) = self.spawn(&exec, exec.stdin.is_some()).await?;
        // Apart from the reading, since a command may write before it has read everything.
        output.feeding.spawn(async move {
            if let Some(stdin) = exec.stdin {
                input.write(stdin.as_bytes()).await;
                input.control(Control::CloseStdin).await;
            }
            // Dropping the input would be taken for hanging up.
            std::future::pending().await
        });
        Ok(output)
    }

    /// Starts a command that takes its input as it comes. Dropping the output kills it.
    pub async fn interact(&self, exec: Exec) -> Result<(ProcessInput, ProcessOutput)> {
        if exec.stdin.is_some() {
            return Err(Code::InvalidRequest.because("Send input in messages, not as `stdin`."));
        }
        self.spawn(&exec, true).await
    }

    /// The commands that run now.
    pub async fn commands(&self) -> Result<Vec<Process>> {
        Ok(self.processes().await?.into_iter().filter(|process| !process.terminal).collect())
    }

    /// Kills a command or a terminal, with all that descends from it.
    pub async fn kill(&self, process: Id) -> Result<()> {
        self.require_container()?;
        self.ask_guest(Look, Request::Kill { process }).await
    }

    async fn spawn(&self, exec: &Exec, stdin: bool) -> Result<(ProcessInput, ProcessOutput)> {
        let timeout = timeout_of(exec)?;
        let spawn = spawn_of(exec, Some(timeout), stdin)?;
        let leash = Leash::new(self.clone(), spawn.id.clone());
        let Exchange { reply, connection, guest, hold } =
            self.exchange(Work, Request::Spawn(spawn)).await?;
        let (input, mut output) = self.attached(guest, connection, Some(reply));
        let (line, times_out_at) = (exec.command.clone(), Instant::now() + timeout);
        output.foreground = Some(Foreground { line, times_out_at, leash, _hold: hold });
        Ok((input, output))
    }
}

pub(crate) fn spawn_of(exec: &Exec, timeout: Option<Duration>, stdin: bool) -> Result<Spawn> {
    check_command(&exec.command)?;
    check_env(&exec.env)?;
    Ok(Spawn {
        id: Id::random(),
        command: Some(exec.command.clone()),
        cwd: exec.cwd.clone(),
        env: exec.env.clone(),
        timeout_ms: timeout.map(|timeout| timeout.as_millis() as u64),
        io: Io::Pipes { stdin },
        program: None,
    })
}

pub fn check_command(command: &str) -> Result<()> {
    if command.trim().is_empty() {
        Err(Code::InvalidRequest.because("The command is empty."))
    } else if command.contains('\0') {
        Err(Code::InvalidRequest.because("The command holds a NUL character."))
    } else {
        Ok(())
    }
}

pub(crate) fn timeout_of(exec: &Exec) -> Result<Duration> {
    let Some(seconds) = exec.timeout_s else { return Ok(DEFAULT_TIMEOUT) };
    let allowed = Duration::from_millis(1)..=MAX_TIMEOUT;
    Duration::try_from_secs_f64(seconds).ok().filter(|it| allowed.contains(it)).ok_or_else(|| {
        Code::InvalidRequest.because(format!(
            "The timeout must be above 0 and at most 86,400 seconds, not {seconds}. \
             Make a service of what should run for longer."
        ))
    })
}

/// Keeps what there is room for, and says whether something was left out.
fn keep(kept: &mut Vec<u8>, data: &[u8]) -> bool {
    let room = MAX_KEPT_BYTES - kept.len();
    kept.extend(&data[..data.len().min(room)]);
    data.len() > room
}

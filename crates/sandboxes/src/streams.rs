//! The two halves of a connection to a command or a terminal.

use std::time::Duration;

use bytes::Bytes;
use sablon_protocol::{
    Code, Error, Id, Result,
    api::{Control, Exit, Notice, Process},
    guest::Request,
    wire::{self, Connection, Frame, Reader, Writer},
};
use tokio::{task::JoinSet, time::Instant};

use crate::{
    Guest, Hold, Sandbox,
    guest::{Silence, within},
    places::machine_disk_full,
    sandbox::Snapshot,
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
pub struct ProcessInput {
    writer: Writer,
    /// Set for a terminal, where input is somebody typing.
    pub(crate) typist: Option<(Sandbox, Guest)>,
}

impl ProcessInput {
    pub async fn write(&mut self, data: &[u8]) {
        if let Some((sandbox, guest)) = &self.typist {
            sandbox.typed(guest);
        }
        _ = self.writer.data(data).await;
    }

    pub async fn control(&mut self, control: Control) {
        _ = self.writer.message(&control).await;
    }
}

pub struct ProcessOutput {
    sandbox: Sandbox,
    guest: Guest,
    reader: Reader,
    stage: Stage,
    pub(crate) foreground: Option<Foreground>,
    /// Writes input that came with the request.
    pub(crate) feeding: JoinSet<()>,
}

enum Stage {
    /// A frozen guest answers when it resumes.
    Unanswered,
    Answered(Process),
    Flowing,
    Ended,
}

/// A command that somebody is waiting for.
pub(crate) struct Foreground {
    pub(crate) line: String,
    pub(crate) times_out_at: Instant,
    pub(crate) leash: Leash,
    pub(crate) _hold: Hold,
}

impl Sandbox {
    pub(crate) fn attached(
        &self,
        guest: Guest,
        Connection { reader, writer }: Connection,
        answer: Option<Process>,
    ) -> (ProcessInput, ProcessOutput) {
        let (sandbox, stage) = (self.clone(), answer.map_or(Stage::Unanswered, Stage::Answered));
        let feeding = JoinSet::new();
        let output = ProcessOutput { sandbox, guest, reader, stage, foreground: None, feeding };
        (ProcessInput { writer, typist: None }, output)
    }
}

impl ProcessOutput {
    /// Begins with [`Notice::Attached`], and ends after [`Notice::Exit`] or [`Notice::Error`].
    pub async fn next(&mut self) -> Option<Output> {
        let (mut snapshots, is_awaited) =
            (self.sandbox.snapshots.clone(), self.foreground.is_some());
        let paused_for_disk =
            async { snapshots.wait_for(Snapshot::is_paused_for_disk).await.is_ok() };
        let read = tokio::select! {
            biased;
            read = self.read() => read,
            true = paused_for_disk, if is_awaited => Ok(Some(failure(machine_disk_full()))),
        };
        let output = match read {
            Ok(output) => output?,
            Err(silence) => self.last_word(silence).await,
        };
        if let Output::Notice(Notice::Exit(exit)) = &output
            && let Some(Foreground { line, mut leash, .. }) = self.foreground.take()
        {
            // One that the guest has not reported may still be running.
            leash.0.take_if(|_| !exit.timed_out);
            if exit.out_of_memory {
                self.sandbox.blame(self.guest.clone(), Some(line)).await;
            }
        }
        if matches!(output, Output::Notice(Notice::Exit(_) | Notice::Error { .. })) {
            (self.stage, self.foreground) = (Stage::Ended, None);
        }
        Some(output)
    }

    async fn read(&mut self) -> Result<Option<Output>, Silence> {
        let attached = |process| Output::Notice(Notice::Attached(process));
        let output = match &self.stage {
            Stage::Ended => return Ok(None),
            Stage::Answered(process) => attached(process.clone()),
            Stage::Unanswered => {
                self.reader.message::<Result<Process>>().await?.map_or_else(failure, attached)
            }
            Stage::Flowing => {
                let time_left = |it: &Foreground| it.times_out_at - Instant::now() + KILL_TIME;
                let patience = self.foreground.as_ref().map_or(Duration::MAX, time_left);
                match within(patience, self.reader.frame()).await?.ok_or(Silence::Lost)? {
                    Frame::Data(data) => Output::Stdout(data),
                    Frame::Stderr(data) => Output::Stderr(data),
                    Frame::Message(message) => Output::Notice(wire::parse(&message)?),
                }
            }
        };
        self.stage = Stage::Flowing;
        Ok(Some(output))
    }

    async fn last_word(&self, silence: Silence) -> Output {
        let error = self.sandbox.explain(&self.guest, silence).await;
        let exit = match error.code {
            Code::OutOfMemory => Exit { exit_code: 137, out_of_memory: true, timed_out: false },
            Code::Unresponsive => Exit { exit_code: 124, timed_out: true, out_of_memory: false },
            _ => return failure(error),
        };
        Output::Notice(Notice::Exit(exit))
    }
}

fn failure(Error { code, message }: Error) -> Output {
    Output::Notice(Notice::Error { code, message })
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

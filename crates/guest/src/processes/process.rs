//! One command or terminal: starting it, collecting its output, and ending it.

use std::{
    cell::{Cell, RefCell},
    future::pending,
    io,
    rc::{Rc, Weak},
    time::Duration,
};

use rustix::{io::Errno, process::Signal};
use sablon_protocol::{
    Code, Env, Result,
    api::{self, Exit},
    guest::{Io, Program, RunningProgram, Spawn},
};
use tokio::{sync::watch, task::spawn_local};

use super::buffer::{Buffer, Source};
use crate::{
    errors::Explain,
    gvisor,
    launch::{Launch, Launcher, Stream, Tree},
    users::Users,
};

const COMMAND_BUFFER: u64 = 256 << 10;
const SCROLLBACK: u64 = 1 << 20;
/// How much of a shell line is listed.
const LISTED_LINE: usize = 4 << 10;

pub(crate) struct Process {
    pub(crate) record: api::Process,
    program: Option<(Program, Env)>,
    pub(super) tree: Tree,
    /// `None` once it is closed.
    pub(super) input: RefCell<Option<Rc<Stream>>>,
    /// The sandbox began to stop while it ran.
    pub(super) interrupted: Cell<bool>,
    /// Changes when there is more to read, and when a reader moves on or leaves.
    pub(super) output: watch::Sender<Output>,
}

#[derive(Default)]
pub(super) struct Output {
    pub buffer: Buffer,
    /// Set once the last byte is in the buffer.
    pub exit: Option<Exit>,
    /// The offsets of the readers that must miss nothing.
    pub readers: Vec<Weak<Cell<u64>>>,
}

impl Output {
    fn oldest_unread(&self) -> u64 {
        let offsets = self.readers.iter().filter_map(|offset| Some(offset.upgrade()?.get()));
        offsets.min().unwrap_or(self.buffer.end())
    }
}

/// The guest's ends of a process's streams.
struct Ends {
    input: Option<Rc<Stream>>,
    outputs: [(Source, Option<Rc<Stream>>); 2],
}

impl Process {
    /// The future must be driven until the process ends.
    pub(super) fn start(
        launcher: &Launcher,
        mut spawn: Spawn,
    ) -> Result<(Rc<Self>, impl Future<Output = ()> + use<>)> {
        if let Some(program) = &mut spawn.program {
            let user = Users::read().find(&program.user).cannot("start the command")?;
            program.folder = user.locate(&program.folder).to_string_lossy().into_owned();
        }
        let (ends, launch) = match connect(&spawn) {
            Err(error) if Errno::from_io_error(&error) == Some(Errno::NOSPC) => {
                Err(Code::Exhausted.because("The sandbox is at its limit of terminals."))
            }
            other => other.cannot("start the command"),
        }?;
        let terminal = launch.terminal;
        let tree = launcher.launch(launch)?;
        let line = spawn.program.as_ref().map(|it| it.arguments.join(" ")).or(spawn.command);
        let command = line.map(|line| line[..line.floor_char_boundary(LISTED_LINE)].into());
        let pid = tree.shell.as_raw_pid().cast_unsigned();
        let process = Rc::new(Self {
            record: api::Process { id: spawn.id, command, terminal, pid },
            program: spawn.program.map(|program| (program, spawn.env)),
            tree,
            input: RefCell::new(ends.input),
            interrupted: Cell::new(false),
            output: watch::Sender::default(),
        });
        let limit = spawn.timeout_ms.map(Duration::from_millis);
        Ok((process.clone(), process.run(ends.outputs, limit)))
    }

    pub(super) fn is_running(&self) -> bool {
        self.output.borrow().exit.is_none()
    }

    pub(super) fn as_running_program(&self) -> Option<RunningProgram> {
        let (program, env) = self.program.clone().filter(|_| self.is_running())?;
        let (id, offset) = (self.record.id.clone(), self.output.borrow().buffer.end());
        Some(RunningProgram { id, pid: self.record.pid, program, env, offset })
    }

    /// A shell at its prompt is in the foreground itself.
    pub(super) fn is_busy_terminal(&self) -> bool {
        let is_given_away = |terminal: &Rc<Stream>| match *gvisor::IS_KERNEL {
            // It does not say who is in the foreground, but a prompt takes its input key by key.
            true => terminal.takes_whole_lines() && self.tree.has_children(),
            false => terminal.foreground().is_some_and(|it| it != self.tree.shell),
        };
        let runs_a_command = || {
            self.record.command.is_some() || self.input.borrow().as_ref().is_some_and(is_given_away)
        };
        self.record.terminal && self.is_running() && runs_a_command()
    }

    /// What a process that has ended left in the background is spared.
    pub(crate) async fn kill(&self) {
        if self.is_running() {
            self.tree.kill().await;
            let _ = self.output.subscribe().wait_for(|output| output.exit.is_some()).await;
        }
    }

    pub(super) fn interrupt(&self) {
        self.interrupted.set(true);
        // Interactive shells ignore the SIGTERM that every process is about to get.
        if self.record.terminal {
            self.tree.signal_all(Signal::HUP);
        }
    }

    /// Once a reader has seen a command to its end, its output need not take up memory.
    pub(super) fn release_output(&self) {
        if !self.record.terminal {
            self.output.send_modify(|output| {
                output.buffer.forget_before(output.oldest_unread());
                output.buffer.shrink_to_fit();
            });
        }
    }

    async fn run(
        self: Rc<Self>,
        outputs: [(Source, Option<Rc<Stream>>); 2],
        limit: Option<Duration>,
    ) {
        let exit = tokio::select! {
            exit = self.tree.exit(limit) => exit,
            never = self.collect(&outputs[0]) => never,
            never = self.collect(&outputs[1]) => never,
        };
        self.input.take();
        for (source, stream) in outputs {
            let Some(stream) = stream else { continue };
            self.push(source, &stream.read_waiting());
            spawn_local(async move { stream.discard().await });
        }
        self.output.send_modify(|output| output.exit = Some(exit));
    }

    /// Never returns: a process may close its streams and run on.
    async fn collect(&self, (source, stream): &(Source, Option<Rc<Stream>>)) -> Exit {
        let has_room =
            |output: &Output| output.buffer.end() - output.oldest_unread() < COMMAND_BUFFER;
        let mut output = self.output.subscribe();
        while let Some(stream) = stream
            && let Some(bytes) = stream.read().await
        {
            self.push(*source, &bytes);
            let _ = output.wait_for(has_room).await;
            // Readers get their turn before more arrives.
            tokio::task::yield_now().await;
        }
        pending().await
    }

    fn push(&self, source: Source, bytes: &[u8]) {
        let kept = if self.record.terminal { SCROLLBACK } else { COMMAND_BUFFER };
        self.output.send_modify(|output| {
            output.buffer.push(source, bytes);
            let recent = output.buffer.end().saturating_sub(kept);
            output.buffer.forget_before(recent.min(output.oldest_unread()));
        });
    }
}

fn connect(spawn: &Spawn) -> io::Result<(Ends, Launch<'_>)> {
    let shared = |(ours, theirs)| (Rc::new(ours), theirs);
    let (input, output, errors) = match spawn.io {
        Io::Pipes { stdin } => (
            stdin.then(Stream::input).transpose()?.map(shared),
            shared(Stream::output()?),
            Some(shared(Stream::output()?)),
        ),
        Io::Terminal(size) => {
            let (ours, theirs) = shared(Stream::terminal(size)?);
            (Some((ours.clone(), theirs.try_clone()?)), (ours, theirs), None)
        }
    };
    let ((input, stdin), (output, stdout), (errors, stderr)) =
        (input.unzip(), output, errors.unzip());
    let ends = Ends { input, outputs: [(Source::Stdout, Some(output)), (Source::Stderr, errors)] };
    let launch = Launch {
        line: spawn.command.as_deref(),
        program: spawn.program.as_ref(),
        cwd: spawn.cwd.as_deref(),
        env: &spawn.env,
        stdin,
        stdout,
        stderr,
        terminal: matches!(spawn.io, Io::Terminal(_)),
    };
    Ok((ends, launch))
}

//! Starts shell lines as `user`, for commands, terminals and services alike.

mod cgroup;
mod keeper;
mod program;
mod streams;
mod tree;

use std::{
    cell::{Cell, RefCell},
    ffi::CString,
    fs::{self, File},
    io::{self, Write},
    os::{
        fd::{AsRawFd, OwnedFd},
        unix::ffi::OsStrExt,
    },
    path::Path,
    process::{Command, Stdio},
};

use rustix::{
    fs::{MemfdFlags, memfd_create},
    process::{Pid, Signal, kill_process_group},
};
use sablon_protocol::{
    Code, Env, Result,
    guest::{Program, USER_ID, WORKSPACE},
};

pub(crate) use self::{streams::Stream, tree::Tree};
use crate::{account, errors::Explain};

/// The kernel's bound on one argument, with its final NUL.
const MAX_ARGUMENT: usize = 128 << 10;
const DEFAULT_PATH: &str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

pub(crate) struct Launch<'a> {
    /// With none, an interactive shell.
    pub line: Option<&'a str>,
    /// In place of `line`, and with its own folder and user.
    pub program: Option<&'a Program>,
    pub cwd: Option<&'a str>,
    pub env: &'a Env,
    pub stdin: Option<OwnedFd>,
    pub stdout: OwnedFd,
    /// With none, it shares `stdout`.
    pub stderr: Option<OwnedFd>,
    /// `stdin` is a terminal, and becomes the controlling one.
    pub terminal: bool,
}

pub(crate) struct Launcher {
    /// The project's variables.
    env: RefCell<Env>,
    closed: Cell<bool>,
}

impl Launcher {
    pub(crate) fn new() -> Self {
        Self { env: RefCell::default(), closed: Cell::new(false) }
    }

    /// Says whether they differ from those before.
    pub(crate) fn set_env(&self, env: Env) -> Result<bool> {
        check_env(&env)?;
        Ok(self.env.replace(env) != *self.env.borrow())
    }

    /// Asks every process in the sandbox to end, and starts no more.
    pub(crate) fn close(&self) {
        self.closed.set(true);
        for signal in [Signal::TERM, Signal::CONT] {
            // This is `kill(-1)`: all but ourselves.
            let _ = kill_process_group(Pid::INIT, signal);
        }
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.closed.get()
    }

    pub(crate) fn launch(&self, launch: Launch) -> Result<Tree> {
        if self.is_closed() {
            return Err(Code::Interrupted.because("The sandbox is stopping."));
        }
        check_env(launch.env)?;
        if launch.line.is_some_and(|line| line.contains('\0')) {
            return Err(Code::InvalidRequest.because("A command cannot hold a NUL character."));
        }
        let cwd = launch.program.map(|program| &*program.folder).or(launch.cwd);
        let cwd = Path::new(WORKSPACE).join(cwd.unwrap_or("."));
        let cwd = enterable(&cwd).cannot(format_args!("work in {:.200}", cwd.display()))?;
        let name = launch.program.and_then(|program| program.arguments.first());
        let name = name.map_or("the command", String::as_str);
        self.start(launch, cwd).cannot(format_args!("start {name:.200}"))
    }

    /// With the streams and the variables that it has been given.
    pub(crate) fn launch_as_root(&self, command: Command, cwd: CString) -> io::Result<Tree> {
        Tree::start(command, keeper::Setup { cwd, ids: (0, 0), script: None, terminal: false })
    }

    fn start(&self, launch: Launch, cwd: CString) -> io::Result<Tree> {
        let (mut command, ids) = match launch.program {
            Some(program) => program::command(program, &launch.stdout)?,
            None => (shell(), (USER_ID, USER_ID)),
        };
        if std::env::var_os("PATH").is_none() {
            command.env("PATH", DEFAULT_PATH);
        }
        if launch.terminal {
            command.env("TERM", "xterm-256color");
        }
        command.envs(&*self.env.borrow()).envs(launch.env);

        let script = launch.line.map(|line| pass_line(&mut command, line)).transpose()?.flatten();
        command.stdin(launch.stdin.map_or_else(Stdio::null, Stdio::from));
        command.stderr(launch.stderr.map_or_else(|| launch.stdout.try_clone(), Ok)?);
        command.stdout(launch.stdout);
        Tree::start(command, keeper::Setup { cwd, ids, script, terminal: launch.terminal })
    }
}

fn shell() -> Command {
    let mut shell = Command::new(*account::SHELL);
    shell.env("HOME", account::HOME).env("SHELL", *account::SHELL);
    shell.env("USER", account::NAME).env("LOGNAME", account::NAME);
    shell
}

/// A line that is too long for an argument goes in a file in memory, which the shell must inherit.
fn pass_line(command: &mut Command, line: &str) -> io::Result<Option<File>> {
    if line.len() < MAX_ARGUMENT {
        command.args(["-c", "--", line]);
        return Ok(None);
    }
    let mut script = File::from(memfd_create("command", MemfdFlags::CLOEXEC)?);
    script.write_all(line.as_bytes())?;
    command.arg("-c").arg(format!(". /proc/self/fd/{}", script.as_raw_fd()));
    Ok(Some(script))
}

fn enterable(folder: &Path) -> io::Result<CString> {
    // Only a folder has a `.` in it.
    fs::metadata(folder.join("."))?;
    Ok(CString::new(folder.as_os_str().as_bytes())?)
}

fn check_env(env: &Env) -> Result<()> {
    for (name, value) in env {
        let fault = if name.is_empty() || name.contains(['=', '\0']) {
            "needs a name that is not empty and holds no = or NUL"
        } else if value.contains('\0') {
            "cannot hold a NUL character"
        } else if name.len() + 1 + value.len() >= MAX_ARGUMENT {
            "must be shorter than 128 KiB"
        } else {
            continue;
        };
        let name: String = name.chars().take(80).collect();
        return Err(Code::InvalidRequest.because(format!("The variable {name:?} {fault}.")));
    }
    Ok(())
}

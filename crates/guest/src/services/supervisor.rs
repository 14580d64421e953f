//! Runs one service until it is stopped, or one job once.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
    time::Duration,
};

use rustix::process::Signal;
use sablon_protocol::{
    Code, Env, Result,
    api::{Exit, ServiceState, ServiceStatus},
    guest::ServiceCommand,
};
use tokio::{
    sync::SetOnce,
    task::{JoinHandle, spawn_local},
    time::{Instant, timeout},
};

use super::log::Log;
use crate::{
    errors::Explain,
    launch::{Launch, Launcher, Stream, Tree},
};

/// Between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_secs(3);
/// The delay after a crash doubles from the first to the last. A run that outlasts the last
/// starts it over.
const FIRST_DELAY: Duration = Duration::from_millis(250);
const LAST_DELAY: Duration = Duration::from_secs(16);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Service,
    Job,
}

pub(super) struct Supervisor {
    pub command: ServiceCommand,
    pub kind: Kind,
    pub log: Rc<Log>,
    launcher: Rc<Launcher>,
    status: RefCell<ServiceStatus>,
    /// Copies the latest run's output to the log, for as long as anything writes it.
    logging: Cell<Option<JoinHandle<()>>>,
    stop_asked: SetOnce<()>,
    ended: SetOnce<()>,
}

impl Supervisor {
    pub(super) fn new(
        command: ServiceCommand,
        kind: Kind,
        log: Rc<Log>,
        launcher: Rc<Launcher>,
    ) -> Self {
        let name = command.name.clone();
        let status =
            ServiceStatus { name, state: ServiceState::Running, restarts: 0, exit_code: None };
        Self {
            command,
            kind,
            log,
            launcher,
            status: RefCell::new(status),
            logging: Cell::new(None),
            stop_asked: SetOnce::new(),
            ended: SetOnce::new(),
        }
    }

    pub(super) fn status(&self) -> ServiceStatus {
        self.status.borrow().clone()
    }

    pub(super) fn ask_to_stop(&self) {
        let _ = self.stop_asked.set(());
    }

    pub(super) async fn stop(&self) {
        self.ask_to_stop();
        self.ended.wait().await;
    }

    pub(super) async fn output_logged(&self) {
        if let Some(logging) = self.logging.take() {
            let _ = logging.await;
        }
    }

    pub(super) async fn run_once(self: Rc<Self>, limit: Duration) -> Result<Exit> {
        let outcome = self.run(Some(limit)).await;
        self.end(if succeeded(&outcome) { ServiceState::Exited } else { ServiceState::Failed });
        outcome
    }

    pub(super) async fn keep_running(self: Rc<Self>) {
        let mut delay = FIRST_DELAY;
        loop {
            let began = Instant::now();
            let outcome = self.run(None).await;
            if self.stop_asked.initialized() || self.launcher.is_closed() {
                return self.end(ServiceState::Stopped);
            }
            if succeeded(&outcome) && self.command.program.is_none() {
                return self.end(ServiceState::Exited);
            }
            if began.elapsed() > LAST_DELAY {
                delay = FIRST_DELAY;
            }
            self.status.borrow_mut().state = ServiceState::Restarting;
            self.log.note(format_args!("Starting again in {delay:?}."));
            if timeout(delay, self.stop_asked.wait()).await.is_ok() {
                return self.end(ServiceState::Stopped);
            }
            delay = (delay * 2).min(LAST_DELAY);
            let mut status = self.status.borrow_mut();
            status.state = ServiceState::Running;
            status.restarts += 1;
        }
    }

    fn end(&self, state: ServiceState) {
        self.status.borrow_mut().state = state;
        let _ = self.ended.set(());
    }

    async fn run(&self, limit: Option<Duration>) -> Result<Exit> {
        let (tree, output) = self.launch().inspect_err(|error| self.log.note(error))?;
        let exit = tokio::select! {
            exit = tree.exit(limit) => Some(exit),
            _ = self.stop_asked.wait() => None,
        };
        let mut daemonized = false;
        if self.launcher.is_closed() {
            // Every process has had its SIGTERM, and the machine times the grace.
            tree.gone().await;
        } else if self.kind == Kind::Service {
            match exit {
                Some(exit) => daemonized = exit.exit_code == 0 && !tree.is_empty(),
                None => ask_to_end(&tree).await,
            }
            tree.kill().await;
        } else if exit.is_none() {
            tree.kill().await;
        }
        self.log.write(&output.read_waiting());

        let Some(exit) = exit else {
            self.log.note("Stopped.");
            return Err(Code::Interrupted.because(format!("{} was stopped.", self.command.name)));
        };
        self.status.borrow_mut().exit_code = Some(exit.exit_code);
        self.log.note(describe(exit));
        if daemonized {
            self.log
                .note("What it left running was killed. A service must stay in the foreground.");
        }
        Ok(exit)
    }

    fn launch(&self) -> Result<(Tree, Rc<Stream>)> {
        let ServiceCommand { command: line, port, program, .. } = &self.command;
        self.log.note(format_args!("Starting: {:.200}", line.lines().next().unwrap_or_default()));
        let env = Env::from_iter(port.map(|port| ("PORT".into(), port.to_string())));
        let (output, stdout) = Stream::output().cannot("start the command")?;
        let tree = self.launcher.launch(Launch {
            line: program.is_none().then_some(line),
            program: program.as_ref(),
            cwd: None,
            env: &env,
            stdin: None,
            stdout,
            stderr: None,
            terminal: false,
        })?;
        let output = Rc::new(output);
        self.logging.set(Some(spawn_local(copy(output.clone(), self.log.clone()))));
        Ok((tree, output))
    }
}

async fn copy(output: Rc<Stream>, log: Rc<Log>) {
    while let Some(bytes) = output.read().await {
        log.write(&bytes);
        // However much it writes, requests get their turn.
        tokio::task::yield_now().await;
    }
}

async fn ask_to_end(tree: &Tree) {
    tree.signal_all(Signal::TERM);
    tree.signal_all(Signal::CONT);
    let _ = timeout(GRACE, tree.gone()).await;
}

fn succeeded(outcome: &Result<Exit>) -> bool {
    outcome.as_ref().is_ok_and(|exit| exit.exit_code == 0)
}

fn describe(Exit { exit_code, timed_out, out_of_memory }: Exit) -> String {
    let memory = if out_of_memory { " The sandbox ran out of memory while it ran." } else { "" };
    if timed_out {
        format!("Timed out.{memory}")
    } else {
        format!("Exited with code {exit_code}.{memory}")
    }
}

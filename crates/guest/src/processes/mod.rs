//! The sandbox's commands and terminals, by id.

mod attach;
mod buffer;
mod process;

use std::{cell::RefCell, rc::Rc, time::Duration};

use sablon_protocol::{
    Code, Id, Result, api,
    guest::{Io, RunningProgram, Spawn},
};
use tokio::{task::spawn_local, time::timeout};

use self::process::Process;
use crate::launch::Launcher;

const MAX_COMMANDS: usize = 256;
const MAX_TERMINALS: usize = 32;
/// A process that has ended can still be read, within both of these bounds.
const ENDED_KEPT: usize = 64;
const ENDED_KEPT_FOR: Duration = Duration::from_secs(60);

/// Those that run are in the order that they began, and the others in the order that they ended.
#[derive(Default)]
pub(crate) struct Processes(RefCell<Vec<Rc<Process>>>);

impl Processes {
    pub(crate) fn spawn(self: &Rc<Self>, launcher: &Launcher, spawn: Spawn) -> Result<Rc<Process>> {
        self.admit(&spawn)?;
        let (process, run) = Process::start(launcher, spawn)?;
        self.0.borrow_mut().push(process.clone());
        let (processes, id) = (self.clone(), process.record.id.clone());
        let mut output = process.output.subscribe();
        spawn_local(async move {
            run.await;
            processes.retire(&id);
            let pushed_out = async { while output.changed().await.is_ok() {} };
            if timeout(ENDED_KEPT_FOR, pushed_out).await.is_err() {
                processes.0.borrow_mut().retain(|kept| kept.record.id != id || kept.is_running());
            }
        });
        Ok(process)
    }

    pub(crate) fn get(&self, id: &Id) -> Result<Rc<Process>> {
        let found = self.0.borrow().iter().find(|process| process.record.id == *id).cloned();
        found
            .ok_or_else(|| Code::NotFound.because(format!("There is no command or terminal {id}.")))
    }

    pub(crate) fn running(&self) -> Vec<api::Process> {
        let all = self.0.borrow();
        all.iter().filter(|process| process.is_running()).map(|one| one.record.clone()).collect()
    }

    pub(crate) fn programs(&self, pid: Option<u32>) -> Vec<RunningProgram> {
        let all = self.0.borrow();
        let chosen = all.iter().filter(|one| pid.is_none_or(|pid| one.record.pid == pid));
        chosen.filter_map(|one| one.as_running_program()).collect()
    }

    pub(crate) fn terminals_busy(&self) -> bool {
        self.0.borrow().iter().any(|process| process.is_busy_terminal())
    }

    /// For when the sandbox stops.
    pub(crate) fn interrupt(&self) {
        for process in self.0.borrow().iter().filter(|process| process.is_running()) {
            process.interrupt();
        }
    }

    fn admit(&self, spawn: &Spawn) -> Result<()> {
        let all = self.0.borrow();
        if all.iter().any(|process| process.record.id == spawn.id) {
            return Err(Code::AlreadyExists.because(format!("The id {} is taken.", spawn.id)));
        }
        let terminal = matches!(spawn.io, Io::Terminal(_));
        let (most, kind) =
            if terminal { (MAX_TERMINALS, "terminals") } else { (MAX_COMMANDS, "commands") };
        let alike = all.iter().filter(|one| one.is_running() && one.record.terminal == terminal);
        if alike.count() >= most {
            let message = format!("The sandbox already runs {most} {kind}. End one first.");
            return Err(Code::Exhausted.because(message));
        }
        Ok(())
    }

    fn retire(&self, id: &Id) {
        let mut all = self.0.borrow_mut();
        if let Some(place) = all.iter().position(|process| process.record.id == *id) {
            all[place..].rotate_left(1);
        }
        let ended: Vec<_> = (0..all.len()).filter(|place| !all[*place].is_running()).collect();
        if ended.len() > ENDED_KEPT {
            all.remove(ended[0]);
        }
    }
}

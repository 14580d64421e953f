//! The sandbox's services and jobs, by name, kept in line with what the server asks for.

mod log;
mod supervisor;

use std::{cell::RefCell, collections::BTreeMap, path::Path, rc::Rc, time::Duration};

use sablon_protocol::{
    Code, Env, Error, Result, Slug,
    api::{Exit, ServiceStatus},
    guest::{LOGS, ServiceCommand},
};
use tokio::{sync::Mutex, task::spawn_local};

use self::{
    log::Log,
    supervisor::{Kind, Supervisor},
};
use crate::launch::Launcher;

pub(crate) struct Services {
    launcher: Rc<Launcher>,
    by_name: RefCell<BTreeMap<Slug, Rc<Supervisor>>>,
    /// One change at a time, since each waits for processes to end.
    turn: Mutex<()>,
}

impl Services {
    pub(crate) fn new(launcher: Rc<Launcher>) -> Self {
        Self { launcher, by_name: RefCell::default(), turn: Mutex::new(()) }
    }

    pub(crate) fn list(&self) -> Vec<ServiceStatus> {
        self.all().iter().map(|supervisor| supervisor.status()).collect()
    }

    pub(crate) async fn configure(&self, env: Env, wanted: Vec<ServiceCommand>) -> Result<()> {
        let _turn = self.turn.lock().await;
        let is_job = |name| self.get(name).is_some_and(|known| known.kind == Kind::Job);
        if let Some(service) = wanted.iter().find(|service| is_job(&service.name)) {
            return Err(name_taken(&service.name));
        }
        let env_changed = self.launcher.set_env(env)?;

        let mut stale = self.all();
        stale.retain(|old| {
            old.kind == Kind::Service && (env_changed || !wanted.contains(&old.command))
        });
        // All stop before any starts, since one may take over another's port.
        stale.iter().for_each(|old| old.ask_to_stop());
        for old in &stale {
            old.stop().await;
        }
        for old in &stale {
            self.by_name.borrow_mut().remove(&old.command.name);
        }
        for service in wanted {
            if self.get(&service.name).is_none() {
                self.start_service(service);
            }
        }
        Ok(())
    }

    pub(crate) async fn restart(&self, name: &Slug) -> Result<()> {
        let _turn = self.turn.lock().await;
        let old = self.get(name).filter(|known| known.kind == Kind::Service);
        let old = old.ok_or_else(|| Code::NotFound.because(format!("No service {name} runs.")))?;
        old.stop().await;
        self.start_service(old.command.clone());
        Ok(())
    }

    /// Takes the place of an earlier job of that name. Dropping the future kills the job.
    pub(crate) async fn run_job(&self, job: ServiceCommand, limit: Duration) -> Result<Exit> {
        let turn = self.turn.lock().await;
        match self.get(&job.name) {
            Some(old) if old.kind == Kind::Service => return Err(name_taken(&job.name)),
            Some(old) => old.stop().await,
            None => {}
        }
        let supervisor = self.enlist(job, Kind::Job);
        let _stop = StopOnDrop(&supervisor);
        let run = spawn_local(supervisor.clone().run_once(limit));
        drop(turn);
        run.await.map_err(|error| Code::Internal.because(error.to_string()))?
    }

    /// For when no process is left: waits until the last of their output is logged.
    pub(crate) async fn finish_logs(&self) {
        for supervisor in self.all() {
            supervisor.stop().await;
            supervisor.output_logged().await;
        }
    }

    fn start_service(&self, service: ServiceCommand) {
        spawn_local(self.enlist(service, Kind::Service).keep_running());
    }

    fn enlist(&self, command: ServiceCommand, kind: Kind) -> Rc<Supervisor> {
        let name = command.name.clone();
        // What an earlier job left in the background may still be writing to its log.
        let log = match self.get(&name) {
            Some(old) => old.log.clone(),
            None => Rc::new(Log::in_folder(Path::new(LOGS).join(name.as_str()))),
        };
        let supervisor = Rc::new(Supervisor::new(command, kind, log, self.launcher.clone()));
        self.by_name.borrow_mut().insert(name, supervisor.clone());
        supervisor
    }

    fn get(&self, name: &Slug) -> Option<Rc<Supervisor>> {
        self.by_name.borrow().get(name).cloned()
    }

    fn all(&self) -> Vec<Rc<Supervisor>> {
        self.by_name.borrow().values().cloned().collect()
    }
}

struct StopOnDrop<'a>(&'a Supervisor);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.ask_to_stop();
    }
}

fn name_taken(name: &Slug) -> Error {
    Code::Conflict.because(format!("A service and a job cannot share the name {name}."))
}

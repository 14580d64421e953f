//! Running out of memory. The cgroup's counter says that it happened; this finds out to what.

use std::time::Duration;

use sablon_lifecycle::Spec;
use sablon_protocol::{
    Code, Error,
    api::{Process, ServiceStatus},
    guest::Request,
};
use tokio::time::sleep;

use crate::{Guest, Sandbox, owner::Message};

/// How long a sandbox runs on after a kill, for the culprit to be found.
pub(crate) const INQUIRY: Duration = Duration::from_millis(400);
const KILLED: i32 = 137;

pub(crate) fn out_of_memory(spec: &Spec, command: Option<&str>) -> Error {
    let first_line = command.and_then(|command| command.lines().next());
    let during = first_line.map(|line| format!(" while running `{line:.120}`")).unwrap_or_default();
    Code::OutOfMemory.because(format!(
        "The sandbox ran out of memory{during}: its limit is {} MB. Restart it. If this happens \
         again, run lighter commands or raise the limit.",
        spec.limits.memory_mb
    ))
}

impl Sandbox {
    /// Returns once the state shows it, so that the next command goes to a new container.
    pub(crate) async fn blame(&self, guest: Guest, command: Option<String>) {
        _ = self.ask_owner(|reply| Message::OutOfMemory { guest, command, reply }).await;
    }

    /// A command that was killed reports itself. This is for a service, or a command that lives on.
    pub(crate) async fn inquire(self, guest: Guest) {
        sleep(INQUIRY / 4).await;
        let services: Vec<ServiceStatus> = guest.ask(&Request::Services).await.unwrap_or_default();
        let processes: Vec<Process> = guest.ask(&Request::Processes).await.unwrap_or_default();
        let killed = services.iter().find(|service| service.exit_code == Some(KILLED));
        let command = match (killed, &processes[..]) {
            (Some(killed), _) => {
                self.record().spec.service(&killed.name).map(|it| it.run.command.clone())
            }
            (None, [only]) if services.is_empty() => only.command.clone(),
            _ => return,
        };
        self.blame(guest, command).await;
    }
}

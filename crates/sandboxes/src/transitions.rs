//! The steps of each transition. Every one has a deadline, and can be repeated.

use std::time::{Duration, Instant};

use sablon_lifecycle::Transition;
use sablon_protocol::{Code, Result, machine::Request, step};
use tokio::time::timeout;

use crate::{
    Guest, Sandbox,
    archive::{self, Written},
    figures::count_transition,
    start::start,
};

/// Above the machine's own deadlines, and long enough to sync a volume on a slow disk.
pub(crate) const MACHINE_DEADLINE: Duration = Duration::from_mins(2);

/// What became of the container and the files.
pub(crate) enum Outcome {
    Started(Guest),
    Kept,
    Stopped,
    Archived(Box<Written>),
    Erased,
}

pub(crate) async fn run(transition: Transition, of: Sandbox, generation: u64) -> Result<Outcome> {
    let began = Instant::now();
    let outcome = carry_out(transition, of, generation).await;
    count_transition(transition, began, outcome.as_ref().err());
    outcome
}

async fn carry_out(transition: Transition, of: Sandbox, generation: u64) -> Result<Outcome> {
    let sandbox = of.id.clone();
    Ok(match transition {
        Transition::Start => Outcome::Started(start(&of, generation).await?),
        Transition::Wake => {
            ask_machine(&of, Request::Thaw { sandbox }).await?;
            Outcome::Kept
        }
        Transition::Pause => {
            of.note_processes().await;
            ask_machine(&of, Request::Freeze { sandbox }).await?;
            Outcome::Kept
        }
        // Processes that an archive has replaced get no grace, since they must never run again.
        Transition::Discard if of.record().is_archived() => {
            ask_machine(&of, Request::Kill { sandbox }).await?;
            Outcome::Stopped
        }
        Transition::Stop | Transition::Discard => {
            ask_machine(&of, Request::Stop { sandbox }).await?;
            Outcome::Stopped
        }
        Transition::Archive => {
            archive::write(&of).await?.map_or(Outcome::Kept, |it| Outcome::Archived(it.into()))
        }
        Transition::Clear => {
            archive::clear(&of).await?;
            Outcome::Stopped
        }
        Transition::Delete => {
            step("delete-recorded")?;
            // First, so that a delete that fails leaves no older files to be brought back.
            of.context.shelf.keep_only(&of.id, None).await?;
            step("delete-archives-removed")?;
            ask_machine(&of, Request::Erase { sandbox }).await?;
            step("delete-volume-erased")?;
            of.context.store.remove_all_versions(&of.id).await?;
            Outcome::Erased
        }
    })
}

pub(crate) async fn ask_machine(sandbox: &Sandbox, request: Request) -> Result<()> {
    in_time(sandbox.context.machine.ask(request)).await?
}

pub(crate) async fn in_time<T>(machines_step: impl Future<Output = T>) -> Result<T> {
    let late = "The machine did not finish in time. Try again; the files are intact.";
    timeout(MACHINE_DEADLINE, machines_step)
        .await
        .map_err(|_| Code::MachineUnavailable.because(late))
}

//! The steps of each transition. Every one has a deadline, and can be repeated.

use std::time::Duration;

use sablon_lifecycle::Transition;
use sablon_protocol::{
    Code, Result,
    api::{Exit, Operation},
    guest,
    machine::{Container, Request, Shape, Start},
};
use tokio::time::timeout;

use crate::{
    Guest, Sandbox,
    guest::{PATIENCE, Silence},
    owner::Message,
    services::setup_job,
};

/// Above the machine's own deadlines, and long enough to sync a volume on a slow disk.
const MACHINE_DEADLINE: Duration = Duration::from_mins(2);
const SETUP_DEADLINE: Duration = Duration::from_mins(15);

/// What became of the container.
pub(crate) enum Outcome {
    Started(Guest),
    Kept,
    Stopped,
    Erased,
}

pub(crate) async fn run(transition: Transition, of: Sandbox, generation: u64) -> Result<Outcome> {
    let sandbox = of.id.clone();
    let (request, outcome) = match transition {
        Transition::Start => return start(&of, generation).await.map(Outcome::Started),
        Transition::Wake => (Request::Thaw { sandbox }, Outcome::Kept),
        Transition::Pause => (Request::Freeze { sandbox }, Outcome::Kept),
        Transition::Stop | Transition::Discard => (Request::Stop { sandbox }, Outcome::Stopped),
        Transition::Delete => (Request::Erase { sandbox }, Outcome::Erased),
    };
    ask_machine(&of, request).await?;
    Ok(outcome)
}

async fn ask_machine(sandbox: &Sandbox, request: Request) -> Result<()> {
    let late = "The machine did not finish in time. Try again; the files are intact.";
    let reply = timeout(MACHINE_DEADLINE, sandbox.context.machine.ask(request)).await;
    reply.map_err(|_| Code::MachineUnavailable.because(late))?
}

async fn start(sandbox: &Sandbox, generation: u64) -> Result<Guest> {
    // Apart from the start itself, so that the old container's grace is not counted against it.
    if sandbox.snapshots.borrow().guest.is_some() {
        ask_machine(sandbox, Request::Retire { sandbox: sandbox.id.clone() }).await?;
    }
    let limit = sandbox.context.start_timeout;
    let guest = timeout(limit, boot(sandbox, generation)).await.map_err(|_| {
        Code::StartTimeout.because(format!(
            "The sandbox was not ready after {limit:?}. Its files are intact. Start it again."
        ))
    })??;
    if let Some(command) = sandbox.record().spec.setup.clone() {
        sandbox.tell_owner(Message::Progress { generation, operation: Operation::SettingUp })?;
        set_up(sandbox, &guest, command).await?;
    }
    sandbox.configure(&guest).await.map_err(|_| died_starting())?;
    Ok(guest)
}

async fn boot(sandbox: &Sandbox, generation: u64) -> Result<Guest> {
    let (context, record) = (&sandbox.context, sandbox.record());
    let image = record.spec.image.clone().unwrap_or_else(|| context.images.current());
    let start_on = async |image| {
        let shape = Shape { image, limits: record.spec.limits };
        let files = record.files.clone();
        let start = Start { sandbox: record.id.clone(), generation, shape, files };
        context.machine.ask::<Container>(Request::Start(start)).await
    };
    let container = match start_on(image.id.clone()).await {
        Err(error) if error.code == Code::ImageUnavailable => {
            start_on(context.images.fetch_again(&image).await?).await?
        }
        started => started?,
    };
    let guest = Guest::new(&context.machine.sockets, container.id);
    let hello = guest.call::<u32>(&guest::Request::Hello, context.start_timeout).await;
    hello.map_err(|_| died_starting())?.0?;
    Ok(guest)
}

/// A setup command that fails leaves the sandbox running, since that is where it gets fixed.
async fn set_up(sandbox: &Sandbox, guest: &Guest, command: String) -> Result<()> {
    let env = sandbox.record().spec.env.clone();
    let timeout_ms = SETUP_DEADLINE.as_millis() as u64;
    let run = async {
        _ = guest
            .call::<()>(&guest::Request::Configure { env, services: vec![] }, PATIENCE)
            .await?;
        let job = guest::Request::RunJob { job: setup_job(command), timeout_ms };
        guest.call::<Exit>(&job, SETUP_DEADLINE + PATIENCE).await
    };
    run.await.map(drop).map_err(|_: Silence| died_starting())
}

fn died_starting() -> sablon_protocol::Error {
    Code::UnexpectedStop
        .because("The sandbox stopped while it was starting. Its files are intact. Restart it.")
}

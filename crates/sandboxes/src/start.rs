//! A start: the files, a container around them, the setup and install commands, then the services.

use std::time::Duration;

use sablon_protocol::{
    Code, Error, Result,
    api::{Exit, Operation, OutOfMemory, WarningKind},
    guest::{self, ServiceCommand},
    machine::{Container, Files, Request, Shape, Start},
    step,
};
use tokio::time::timeout;

use crate::{
    Guest, Sandbox,
    archive::restore,
    guest::PATIENCE,
    memory::out_of_memory,
    services::{install_job, setup_job},
    transitions::ask_machine,
};

const JOB_DEADLINE: Duration = Duration::from_mins(15);

pub(crate) async fn start(sandbox: &Sandbox, generation: u64) -> Result<Guest> {
    let (context, record) = (&sandbox.context, sandbox.record());
    step("start-recorded")?;
    context.vault.open_all(&record.spec.env)?;
    // Apart from the start itself, so that the old container's grace is not counted against it.
    if sandbox.snapshots.borrow().guest.is_some() && !record.is_archived() {
        ask_machine(sandbox, Request::Retire { sandbox: sandbox.id.clone() }).await?;
    }
    restore(sandbox, generation).await?;
    step("start-has-files")?;
    let limit = context.start_timeout;
    let guest = timeout(limit, boot(sandbox, generation)).await.map_err(|_| {
        Code::StartTimeout.because(format!(
            "The sandbox was not ready after {limit:?}. Its files are intact. Start it again."
        ))
    })??;

    step("start-booted")?;
    let record = sandbox.record();
    if let Some(setup) = setup_job(&record) {
        run_job(sandbox, &guest, setup, Operation::SettingUp, WarningKind::SetupFailed).await?;
    }
    if let Some(install) = install_job(&record).filter(|_| !record.storage.installs_due.is_empty())
        && run_job(sandbox, &guest, install, Operation::Installing, WarningKind::InstallFailed)
            .await?
    {
        let done = sandbox.edit(|record| {
            record.storage.installs_due.clear();
            Ok(())
        });
        done.await?;
    }
    sandbox.configure(&guest).await.map_err(|_| died_starting())?;
    step("start-configured")?;
    Ok(guest)
}

async fn boot(sandbox: &Sandbox, generation: u64) -> Result<Guest> {
    let (context, record) = (&sandbox.context, sandbox.record());
    let image = record.spec.image.clone().unwrap_or_else(|| context.images.current());
    let start_on = async |image| {
        let (files, mut fittings) = (record.storage.files.clone(), record.spec.fittings.clone());
        // With nothing to keep yet, it can have a container that is ready.
        fittings.keeps_layer &= files != Files::Empty;
        let shape = Shape { image, limits: record.latest.size, fittings };
        let start = Start { sandbox: record.id.clone(), generation, shape, files };
        context.machine.ask::<Container>(Request::Start(start)).await
    };
    let container = match start_on(image.id.clone()).await {
        Err(error) if error.code == Code::ImageUnavailable => {
            start_on(context.images.fetch_again(&image).await?).await?
        }
        started => started?,
    };
    sandbox.restrict_if_ruled().await?;
    let guest = Guest::new(&context.machine.sockets, container.id);
    let hello = guest.call::<u32>(&guest::Request::Hello, context.start_timeout).await;
    hello.map_err(|_| died_starting())?.0?;
    Ok(guest)
}

/// Says whether it succeeded. One that fails leaves the sandbox running, with a warning, since
/// that is where it gets fixed.
async fn run_job(
    sandbox: &Sandbox,
    guest: &Guest,
    job: ServiceCommand,
    operation: Operation,
    warning: WarningKind,
) -> Result<bool> {
    sandbox.begin_operation(operation).await?;
    let (record, name) = (sandbox.record(), job.name.clone());
    let env = sandbox.context.vault.open_all(&record.spec.env)?;
    let run = async {
        _ = guest
            .call::<()>(&guest::Request::Configure { env, services: vec![] }, PATIENCE)
            .await?;
        let job = guest::Request::RunJob { job, timeout_ms: JOB_DEADLINE.as_millis() as u64 };
        guest.call::<Exit>(&job, JOB_DEADLINE + PATIENCE).await
    };
    match run.await.map_err(|_| died_starting())?.0 {
        Ok(exit) if exit.out_of_memory && record.spec.on_out_of_memory == OutOfMemory::Fail => {
            Err(out_of_memory(&record.spec, Some(name.as_str())))
        }
        Ok(Exit { exit_code: 0, .. }) => Ok(true),
        _ => {
            let failed =
                format!("The {name} command failed. Its log says why. Restart to run it again.");
            sandbox.warn(warning.because(failed)).await.map(|()| false)
        }
    }
}

fn died_starting() -> Error {
    Code::UnexpectedStop
        .because("The sandbox stopped while it was starting. Its files are intact. Restart it.")
}

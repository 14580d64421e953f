//! The commands that run on the host, as root.

mod account;
mod child;
mod data_dir;
mod doctor;
mod front;
mod machine;
mod purge;
mod serve;
mod server;

use std::{io::IsTerminal, process::ExitCode};

use anyhow::{Result, ensure};
use clap::Subcommand;
use rustix::process::{Resource, Rlimit, geteuid, getrlimit, setrlimit, umask};
use tracing_subscriber::EnvFilter;

use crate::settings::Given;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Serve the API and previews, and run sandboxes (needs root)
    Serve(Given),
    /// Check that this host has what Sablon needs, and say how to get what it lacks
    Doctor(Given),
    /// Build the default image and the starters now, as the first `serve` otherwise does
    Prepare(Given),
    /// Stop Sablon and its sandboxes, and undo its changes to the host; no data is deleted
    Purge {
        /// Go ahead, although processes in the sandboxes will end
        #[arg(long)]
        yes: bool,
        #[command(flatten)]
        settings: Given,
    },
    #[command(hide = true)]
    Machine,
    #[command(hide = true)]
    Server,
    #[command(hide = true)]
    Worker,
}

pub(crate) fn run(command: Command) -> Result<ExitCode> {
    let filter = EnvFilter::try_from_env("SABLON_LOG")
        .unwrap_or_else(|_| "warn,sablon=info,genai=off".into());
    let log = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr);
    log.with_ansi(std::io::stderr().is_terminal()).log_internal_errors(false).init();

    match command {
        Command::Doctor(settings) => return doctor::report(&settings.read()?),
        Command::Serve(settings) => {
            let settings = settings.read()?;
            take_charge()?;
            serve::run(settings)?;
        }
        Command::Prepare(settings) => {
            let settings = settings.read()?;
            take_charge()?;
            doctor::require_all(&settings)?;
            sablon_machine::prepare(&settings.cache_dir)?;
        }
        Command::Purge { yes, settings } => {
            let settings = settings.read()?;
            ensure!(yes, "this ends every process in every sandbox; add --yes to go ahead");
            take_charge()?;
            purge::run(&settings)?;
        }
        Command::Machine => machine::run()?,
        Command::Server => server::run()?,
        Command::Worker => return sablon_machine::worker::run(),
    }
    Ok(ExitCode::SUCCESS)
}

/// Makes sure of being root, and that nothing depends on the shell that we were started from.
fn take_charge() -> Result<()> {
    ensure!(geteuid().is_root(), "this needs root, to make containers: run it with sudo");
    umask(0o022.into());
    let maximum = getrlimit(Resource::Nofile).maximum;
    Ok(setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum })?)
}

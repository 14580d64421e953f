//! The commands that run on the host, as root.

mod account;
mod backups;
mod child;
mod data_dir;
mod doctor;
mod doors;
mod front;
mod logs;
mod machine;
mod purge;
mod serve;
mod server;

use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Subcommand;
use rustix::process::{Resource, Rlimit, geteuid, getrlimit, setrlimit, umask};

pub(crate) use self::logs::LogFormat;
use crate::settings::Given;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Serve the API and previews, and run sandboxes (needs root)
    Serve(Given),
    /// Check that this host has what Sablon needs, and say how to get what it lacks
    Doctor(Given),
    /// Build the default image and the starters now, as the first `serve` otherwise does
    Prepare(Given),
    /// Write everything to one file, while Sablon serves or not (needs root)
    Backup(backups::Backup),
    /// Bring a backup into an empty data folder (needs root)
    Restore(backups::Restore),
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
    match &command {
        // Its settings say how.
        Command::Serve(_) => {}
        Command::Machine | Command::Server | Command::Worker => LogFormat::inherited().begin(),
        _ => LogFormat::Text.begin(),
    }
    match carry_out(command) {
        Err(error) if logs::is_json() => {
            tracing::error!("{error:#}");
            Ok(ExitCode::FAILURE)
        }
        outcome => outcome,
    }
}

fn carry_out(command: Command) -> Result<ExitCode> {
    match command {
        Command::Doctor(settings) => return doctor::report(&settings.read()?),
        Command::Serve(settings) => {
            let settings = settings.read()?;
            settings.log_format.begin();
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
        Command::Backup(backup) => backup.run()?,
        Command::Restore(restore) => restore.run()?,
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

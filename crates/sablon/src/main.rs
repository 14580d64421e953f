//! The one binary: the CLI, and the processes that serve.

mod cli;
#[cfg(all(feature = "server", target_os = "linux"))]
mod host;
#[cfg(not(all(feature = "server", target_os = "linux")))]
#[path = "no_host.rs"]
mod host;
#[cfg(all(feature = "server", target_os = "linux"))]
mod settings;

use std::{io, process::ExitCode};

use clap::{CommandFactory, Parser, Subcommand};

/// A self-hosted AI studio: every project gets a private container that starts by itself.
#[derive(Parser)]
#[command(name = "sablon", version, max_term_width = 100, after_help = GETTING_STARTED)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

const GETTING_STARTED: &str = "\
Getting started:
  sudo sablon serve
  sablon new shop --starter vite-react
  sablon preview shop";

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Client(Box<cli::Command>),
    #[command(flatten)]
    Host(host::Command),
    /// Print the script that completes commands in a shell
    #[command(after_help = "Example:\n  source <(sablon completions bash)")]
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    run(Arguments::parse().command).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Client(command) => on_one_thread(cli::run(*command)),
        Command::Host(command) => host::run(command),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "sablon", &mut script);
            // A reader that has had enough is no fault.
            _ = io::Write::write_all(&mut io::stdout(), &script);
            Ok(ExitCode::SUCCESS)
        }
    }
}

fn on_one_thread<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(work);
    // A read of standard input may never return.
    runtime.shutdown_background();
    outcome
}

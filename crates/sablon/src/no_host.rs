//! Stands where `host` would, in a build that is the CLI alone.

use std::{ffi::OsString, process::ExitCode};

use anyhow::{Result, bail};
use clap::Subcommand;

#[derive(Subcommand)]
pub(crate) enum Command {
    #[command(hide = true, aliases = ["backup", "doctor", "prepare", "purge", "restore"])]
    Serve {
        #[arg(allow_hyphen_values = true)]
        settings: Vec<OsString>,
    },
}

pub(crate) fn run(_: Command) -> Result<ExitCode> {
    bail!(
        "This build is the CLI alone. Serve from Linux or in Docker, as docs/installing.md \
         describes, and set SABLON_URL and SABLON_TOKEN here."
    )
}

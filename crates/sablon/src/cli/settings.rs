//! Changing a project's settings.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use sablon_client::Client;
use sablon_protocol::api::{NewLifetime, OutOfMemory, Outbound, ProjectChanges};

use super::{
    Target,
    output::{harmless, waiting},
    policies,
    status::typed_name,
    values,
};

pub(super) const EXAMPLES: &str = "Examples:
  sablon set shop --env API_URL=https://api.example.com --unset DEBUG
  sablon set shop --env-file .env
  sablon set shop --memory 4G --disk 20G
  sablon set shop --setup 'sudo apt-get update && sudo apt-get install -y jq'";

#[derive(Args)]
pub(crate) struct Set {
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    changes: Changes,
}

#[derive(Args)]
#[group(required = true, multiple = true)]
struct Changes {
    /// A new name
    #[arg(long)]
    name: Option<String>,
    /// Its memory, such as 4G; any new size restarts a sandbox that runs
    #[arg(long, value_name = "SIZE", value_parser = values::megabytes)]
    memory: Option<u32>,
    /// Its CPUs
    #[arg(long, value_name = "N", value_parser = values::cpus)]
    cpus: Option<f64>,
    /// Its disk
    #[arg(long, value_name = "SIZE", value_parser = values::megabytes)]
    disk: Option<u32>,
    /// A shell line to run on each new container; '' removes it
    #[arg(long, value_name = "COMMAND")]
    setup: Option<String>,
    /// A shell line that makes again what an archive left out; with '' it is worked out
    #[arg(long, value_name = "COMMAND")]
    install: Option<String>,
    /// The paths that an archive never leaves out, in place of those before; '' for none
    #[arg(long, value_name = "PATH")]
    keep: Option<Vec<String>>,
    /// How long it may be idle before it is paused; with '' the platform's limit applies
    #[arg(long, value_name = "DURATION")]
    pause_after: Option<String>,
    #[arg(long, value_name = "DURATION[:END]", value_parser = policies::lifetime, help = policies::LIFETIME)]
    lifetime: Option<NewLifetime>,
    #[arg(long, value_name = "RULES", value_parser = policies::outbound, help = policies::OUTBOUND)]
    outbound: Option<Outbound>,
    /// Whether running out of memory fails the sandbox, or loses only the killed process
    #[arg(long, value_name = "POLICY", value_parser = values::one_of::<OutOfMemory>(&["fail", "kill_process"]))]
    on_out_of_memory: Option<OutOfMemory>,
    /// Set a variable, and restart the services; NAME alone passes its value from here
    #[arg(short, long, value_name = "NAME=VALUE", value_parser = values::variable)]
    env: Vec<(String, String)>,
    /// Set every variable of a .env file
    #[arg(long, value_name = "FILE")]
    env_file: Option<PathBuf>,
    /// Remove a variable
    #[arg(long, value_name = "NAME")]
    unset: Vec<String>,
}

pub(super) async fn set(client: Client, Set { target, changes: asked }: Set) -> Result<()> {
    let removed = asked.unset.into_iter().map(|name| (name, None));
    let changes = ProjectChanges {
        name: asked.name,
        memory_mb: asked.memory,
        cpus: asked.cpus,
        disk_mb: asked.disk,
        setup: asked.setup,
        install: asked.install,
        keep: asked.keep,
        pause_after: asked.pause_after,
        on_out_of_memory: asked.on_out_of_memory,
        lifetime: asked.lifetime,
        outbound: asked.outbound,
        dotenv: asked.env_file.map(read_text).transpose()?,
        env: removed
            .chain(asked.env.into_iter().map(|(name, value)| (name, Some(value))))
            .collect(),
    };
    let project = waiting("Updating", client.project(target.project).change(&changes)).await?;
    target.format.record(&project, format_args!("Updated {}.", harmless(&project.name)))?;
    if changes.setup.is_some_and(|line| !line.is_empty()) {
        target.format.hint(format_args!(
            "The setup command runs on the next container. `sablon restart {}` makes one now.",
            typed_name(&project)
        ));
    }
    Ok(())
}

pub(super) fn read_text(file: PathBuf) -> Result<String> {
    let bytes = fs::read(&file).with_context(|| format!("Cannot read {}", file.display()))?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    anyhow::ensure!(!is_malformed, "{} is not UTF-8. Save it again as that.", file.display());
    Ok(text.into_owned())
}

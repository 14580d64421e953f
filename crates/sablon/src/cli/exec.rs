//! Running commands, listing them and ending them.

use std::{io, process::ExitCode, time::Duration};

use anyhow::Result;
use clap::Args;
use futures::{StreamExt, stream};
use sablon_client::{Attachment, Client, Output};
use sablon_protocol::{
    Code,
    api::{Exec, Process},
};

use super::{
    Target,
    output::{Format, hint, print, waiting},
    relay::{exit_code, pass_on, relay, stdin},
    table::Cell,
    values,
};

pub(super) const HELP: &str = "\
Input and output stream both ways, and the exit code is the command's: 124 if it timed out.
Ctrl-C ends the command and all that it started.

Examples:
  sablon exec shop -- npm test
  sablon exec shop -- 'ls src | wc -l'
  sablon exec shop --cwd /data -- sqlite3 app.db < schema.sql";

/// Where a new process runs, and with which variables.
#[derive(Args)]
pub(super) struct Surroundings {
    /// The working folder, absolute or relative to /workspace
    #[arg(short = 'C', long, value_name = "DIR")]
    pub(super) cwd: Option<String>,
    /// Set a variable; NAME alone passes its value from here
    #[arg(short, long, value_name = "NAME=VALUE", value_parser = values::variable)]
    pub(super) env: Vec<(String, String)>,
}

#[derive(Args)]
pub(crate) struct Run {
    /// The project's name or id
    project: String,
    /// A program and its arguments, or one quoted shell line
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<String>,
    #[command(flatten)]
    surroundings: Surroundings,
    /// End it after this long, such as 30s or 2h [default: 10m]
    #[arg(short, long, value_name = "DURATION", value_parser = values::duration)]
    timeout: Option<Duration>,
    /// Print its id and leave it running, with no timeout unless one is given
    #[arg(short, long)]
    detach: bool,
}

pub(super) async fn run(client: Client, args: Run) -> Result<ExitCode> {
    let exec = Exec {
        command: values::shell_line(&args.command)?,
        timeout_s: args.timeout.map(|timeout| timeout.as_secs_f64()),
        cwd: args.surroundings.cwd,
        env: args.surroundings.env.into_iter().collect(),
        stdin: None,
    };
    if args.detach {
        print(client.project(&args.project).start_command(&exec).await?.id)?;
        return Ok(ExitCode::SUCCESS);
    }
    let attachment = waiting(format!("Starting {}", args.project), async {
        let mut attachment = client.project(&args.project).exec_attached(&exec).await?;
        // The first message says that the command runs, after any start of the sandbox.
        let first = attachment.output.next().await;
        attachment.output = stream::iter(first).chain(attachment.output).boxed();
        anyhow::Ok(attachment)
    })
    .await?;
    follow(attachment).await
}

pub(super) async fn attach(client: Client, Chosen { project, id }: Chosen) -> Result<ExitCode> {
    follow(client.project(project).attach_command(&id).await?).await
}

async fn follow(attachment: Attachment) -> Result<ExitCode> {
    let source = if in_background() { stream::empty().boxed() } else { stdin().boxed() };
    let exit = relay(attachment, source, async |item| {
        if let Output::Skipped { .. } = item {
            hint("sablon: some output was lost here.");
        }
        pass_on(&item)
    })
    .await?;
    if exit.timed_out {
        hint("sablon: the command timed out. Give it longer with --timeout.");
    }
    if exit.out_of_memory {
        hint("sablon: the sandbox ran out of memory, and a process was killed.");
    }
    Ok(exit_code(exit))
}

/// A job in the background is suspended as soon as it reads its terminal.
fn in_background() -> bool {
    rustix::termios::tcgetpgrp(io::stdin()).is_ok_and(|group| group != rustix::process::getpgrp())
}

pub(super) async fn ps(client: Client, target: Target) -> Result<()> {
    let project = client.project(target.project);
    let (commands, terminals) = tokio::try_join!(project.commands(), project.terminals())?;
    list(target.format, &[commands, terminals].concat(), "No command or terminal is running.")
}

pub(super) fn list(format: Format, processes: &[Process], if_empty: &str) -> Result<()> {
    format.list(processes, if_empty, ["ID", "KIND", "COMMAND"], |process| {
        let kind = if process.terminal { "terminal" } else { "command" };
        [Cell::new(&process.id), Cell::new(kind), Cell::or_dash(process.command.as_ref())]
    })
}

#[derive(Args)]
pub(crate) struct Chosen {
    /// The project's name or id
    project: String,
    /// The id that `sablon ps` shows
    id: String,
}

#[derive(Args)]
pub(crate) struct Kill {
    #[command(flatten)]
    chosen: Chosen,
    /// Only send its process group the signal with this number, such as 15
    #[arg(short, long, value_name = "NUMBER")]
    signal: Option<i32>,
}

pub(super) async fn kill(client: Client, Kill { chosen, signal }: Kill) -> Result<()> {
    let (project, id) = (client.project(chosen.project), chosen.id);
    if let Some(signal) = signal {
        return Ok(project.signal_command(&id, signal).await?);
    }
    match project.cancel_command(&id).await {
        Err(error) if error.code() == Some(Code::NotFound) => {
            project.close_terminal(&id).await.map_err(|_| error.into())
        }
        outcome => Ok(outcome?),
    }
}

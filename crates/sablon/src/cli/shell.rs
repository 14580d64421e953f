//! A terminal in a sandbox, joined to the user's own.

use std::{
    future::pending,
    io::{self, IsTerminal},
    process::ExitCode,
};

use anyhow::{Result, ensure};
use clap::Args;
use crossterm::terminal;
use futures::TryStreamExt;
use sablon_client::{Attachment, Client, Input};
use sablon_protocol::api::{Control, Exit, NewTerminal, TerminalSize};
use tokio::signal::unix::{SignalKind, signal};

use super::{
    exec::{self, Surroundings},
    output::{Format, harmless, hint, waiting, write},
    relay::{exit_code, pass_on, stdin, until_exit},
    values,
};

pub(super) const HELP: &str = "\
Ctrl-] detaches, and leaves the terminal running.

Examples:
  sablon shell shop
  sablon shell shop -- top
  sablon shell shop --list
  sablon shell shop --attach k3v9x2m7q1ab";

/// Ctrl-].
const DETACH: u8 = 0x1d;

/// Undoes what a program that is still running may have turned on: colours, a hidden cursor, the
/// alternate screen, bracketed paste and mouse reports.
const RESET_MODES: &str = "\x1b[0m\x1b[?25h\x1b[?1047l\x1b[?2004l\x1b[?1000;1002;1003;1006l";

#[derive(Args)]
#[command(mut_arg("json", |json| json.requires("list").help("Print the list as JSON")))]
pub(crate) struct Shell {
    /// The project's name or id
    project: String,
    /// A program to run instead of a shell
    #[arg(trailing_var_arg = true)]
    command: Vec<String>,
    /// Return to a terminal that is still running
    #[arg(short, long, value_name = "ID", conflicts_with_all = ["command", "cwd", "env"])]
    attach: Option<String>,
    /// List the terminals that are running
    #[arg(short, long, conflicts_with_all = ["attach", "command", "cwd", "env"])]
    list: bool,
    #[command(flatten)]
    surroundings: Surroundings,
    #[command(flatten)]
    format: Format,
}

pub(super) async fn shell(client: Client, args: Shell) -> Result<ExitCode> {
    let project = client.project(&args.project);
    if args.list {
        exec::list(args.format, &project.terminals().await?, "No terminal is running.")?;
        return Ok(ExitCode::SUCCESS);
    }
    ensure!(io::stdin().is_terminal(), "A shell needs a terminal. In a script, use `sablon exec`.");
    let new = NewTerminal {
        command: Some(values::shell_line(&args.command)?).filter(|line| !line.is_empty()),
        cwd: args.surroundings.cwd,
        env: args.surroundings.env.into_iter().collect(),
        size: Some(size()),
    };
    let (attachment, id) = waiting(format!("Opening {}", args.project), async {
        let id = match args.attach {
            Some(id) => project.open().await.map(|_| id)?,
            None => project.create_terminal(&new).await?.id.to_string(),
        };
        anyhow::Ok((project.attach_terminal(&id, 0).await?, id))
    })
    .await?;

    if new.command.is_none() {
        hint(console::style("Ctrl-] detaches.").for_stderr().dim());
    }
    let Some(exit) = interact(attachment).await? else {
        let project = shlex::try_quote(&args.project)?;
        hint(harmless(&format!("Detached. Return with `sablon shell {project} --attach {id}`.")));
        return Ok(ExitCode::SUCCESS);
    };
    Ok(exit_code(exit))
}

/// Gives the exit, or nothing if the user detached.
async fn interact(Attachment { mut input, output }: Attachment) -> Result<Option<Exit>> {
    let mut terminated = signal(SignalKind::terminate())?;
    terminal::enable_raw_mode()?;
    let outcome = tokio::select! {
        exit = until_exit(output, async |item| pass_on(&item)) => exit.map(Some),
        typed = type_until_detached(&mut input) => typed.map(|()| None),
        _ = terminated.recv() => Ok(None),
    };
    terminal::disable_raw_mode()?;
    if !matches!(outcome, Ok(Some(_))) {
        write(io::stdout(), format!("{RESET_MODES}\n").as_bytes())?;
    }
    outcome
}

async fn type_until_detached(input: &mut Input) -> Result<()> {
    let mut resized = signal(SignalKind::window_change())?;
    let mut keys = stdin();
    let mut sent = input.control(Control::Resize(size())).await;
    while sent.is_ok() {
        sent = tokio::select! {
            _ = resized.recv() => input.control(Control::Resize(size())).await,
            typed = keys.try_next() => {
                let Some(typed) = typed? else { return Ok(()) };
                match typed.iter().position(|key| *key == DETACH) {
                    Some(end) => return Ok(input.write(typed.slice(..end)).await?),
                    None => input.write(typed).await,
                }
            }
        };
    }
    // When sending fails, the output tells why.
    pending().await
}

/// A terminal that was never given a size reports zero.
fn size() -> TerminalSize {
    match rustix::termios::tcgetwinsize(io::stdin()) {
        Ok(size) if size.ws_col > 0 && size.ws_row > 0 => {
            TerminalSize { cols: size.ws_col, rows: size.ws_row }
        }
        _ => TerminalSize::default(),
    }
}

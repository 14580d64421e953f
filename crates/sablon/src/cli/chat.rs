//! Talking to the assistant.

use std::{
    fs,
    io::{self, IsTerminal},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use clap::Args;
use console::style;
use futures::TryStreamExt;
use sablon_client::{Client, ProjectClient, Stream};
use sablon_protocol::Env;
use sablon_protocol::api::{NewMessage, NewProject, SecretRequest, Turn, TurnEvent, TurnState};
use tokio::signal::ctrl_c;

use super::{
    Target,
    narration::Narrator,
    output::{Format, ask_secretly, harmless, hint, print, write},
    values,
};

pub(super) const HELP: &str = "\
With no message it asks for one after another, until Ctrl-D, or reads one from standard input.
Ctrl-C stops the turn. It exits with 0 if the turn was done.

Examples:
  sablon chat shop --new 'A shop for plants, with a basket'
  sablon chat shop 'Make it look like this' --image sketch.png
  sablon chat shop --undo";

#[derive(Args)]
pub(crate) struct Chat {
    #[command(flatten)]
    target: Target,
    message: Option<String>,
    /// Make the project first, from this starter
    #[arg(long, value_name = "STARTER", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "vite-react")]
    new: Option<String>,
    /// Send an image with the message
    #[arg(short, long, value_name = "FILE")]
    image: Vec<PathBuf>,
    /// Set a variable that the assistant has asked for; NAME alone passes its value from here
    #[arg(short, long, value_name = "NAME=VALUE", value_parser = values::variable)]
    env: Vec<(String, String)>,
    #[command(flatten)]
    instead: Instead,
}

#[derive(Args)]
#[group(multiple = false, conflicts_with_all = ["message", "new", "image", "env"])]
struct Instead {
    /// Print the latest turns
    #[arg(long)]
    history: bool,
    /// Watch the latest turn until it ends
    #[arg(long)]
    follow: bool,
    /// Stop the turn that is running
    #[arg(long)]
    stop: bool,
    /// Put the code back as it was before the latest turn
    #[arg(long)]
    undo: bool,
    /// Forget the conversation, and keep the files
    #[arg(long)]
    clear: bool,
}

pub(super) async fn chat(client: Client, chat: Chat) -> Result<ExitCode> {
    let Chat { target: Target { project: name, format }, message, new, image, env, instead } = chat;
    let project = client.project(&name);
    match instead {
        Instead { history: true, .. } => history(&project, format).await?,
        Instead { follow: true, .. } => {
            latest(&project).await?;
            return Ok(exit_code(&watch(&project, project.follow_turns().await?, format).await?));
        }
        Instead { stop: true, .. } => format.record(&project.stop_turn().await?, "Stopped.")?,
        Instead { undo: true, .. } => undo(&project, format).await?,
        Instead { clear: true, .. } => project.clear_conversation().await?,
        _ => {
            let images = image.iter().map(read_image).collect::<Result<_>>()?;
            if new.is_some() {
                client
                    .create_project(&NewProject { name, starter: new, ..Default::default() })
                    .await?;
            }
            let first = NewMessage { text: String::new(), images, env: env.into_iter().collect() };
            return converse(&project, message, first, format).await;
        }
    }
    Ok(ExitCode::SUCCESS)
}

async fn converse(
    project: &ProjectClient,
    text: Option<String>,
    mut first: NewMessage,
    format: Format,
) -> Result<ExitCode> {
    if text.is_some() || !io::stdin().is_terminal() {
        first.text = text.map_or_else(|| io::read_to_string(io::stdin()), Ok)?;
        return Ok(exit_code(&say(project, first, format).await?));
    }
    while let Some(text) = next_line().await? {
        if !text.trim().is_empty() {
            say(project, NewMessage { text, ..std::mem::take(&mut first) }, format).await?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

async fn next_line() -> Result<Option<String>> {
    write(io::stderr(), format!("\n{} ", style(">").bold().for_stderr()).as_bytes())?;
    let (sender, line) = tokio::sync::oneshot::channel();
    // Not one of Tokio's threads, which it would wait for at exit.
    std::thread::spawn(|| sender.send(io::stdin().lines().next().transpose()));
    tokio::select! {
        line = line => Ok(line??),
        _ = ctrl_c() => Ok(None),
    }
}

/// And then gives the secrets that the assistant asks for, if somebody is there to type them.
async fn say(project: &ProjectClient, mut message: NewMessage, format: Format) -> Result<Turn> {
    loop {
        let turn = watch(project, project.send_and_follow(&message).await?, format).await?;
        message = NewMessage { env: ask_for(&turn.status.secrets)?, ..NewMessage::default() };
        if message.env.is_empty() {
            return Ok(turn);
        }
        message.text =
            format!("I have set {}.", Vec::from_iter(message.env.keys().cloned()).join(", "));
    }
}

pub(super) fn ask_for(secrets: &[SecretRequest]) -> Result<Env> {
    let mut given = Env::new();
    for SecretRequest { name, purpose } in secrets {
        hint(harmless(purpose));
        if !io::stdin().is_terminal() {
            hint(format_args!(
                "Nobody is here to type it. It can be given with --env {}.",
                harmless(name)
            ));
            continue;
        }
        let value = ask_secretly(&format!("{} (Enter to skip)", harmless(name)))?;
        given.extend((!value.is_empty()).then(|| (name.clone(), value)));
    }
    Ok(given)
}

async fn watch(
    project: &ProjectClient,
    mut events: Stream<TurnEvent>,
    format: Format,
) -> Result<Turn> {
    const LOST: &str = "The connection was lost. `sablon chat --follow` shows how the turn went.";
    let Some(TurnEvent::Turn { mut turn }) = events.try_next().await? else { bail!(LOST) };
    let mut narrator = Narrator::default();
    loop {
        if !format.json {
            narrator.tell(&turn)?;
        }
        if !turn.is_running() {
            return format.json.then(|| format.record(&turn, "")).transpose().map(|_| turn);
        }
        tokio::select! {
            event = events.try_next() => turn.apply(event.context(LOST)?.context(LOST)?),
            _ = ctrl_c() => turn = project.stop_turn().await?,
        }
    }
}

async fn history(project: &ProjectClient, format: Format) -> Result<()> {
    let turns = project.turns(20).await?.items;
    if format.json {
        return format.record(&turns, "");
    }
    for turn in turns.iter().rev() {
        print(style(format_args!("\n> {}", harmless(&turn.status.text))).bold())?;
        Narrator::default().tell(turn)?;
    }
    Ok(())
}

async fn undo(project: &ProjectClient, format: Format) -> Result<()> {
    let before = latest(project).await?.status.before.context("That turn changed nothing.")?;
    super::versions::restore(project, &before, format).await
}

async fn latest(project: &ProjectClient) -> Result<Turn> {
    project.turns(1).await?.items.pop().context("Nothing has been said in this project.")
}

fn read_image(path: &PathBuf) -> Result<String> {
    let bytes = fs::read(path).with_context(|| format!("Cannot read {}", path.display()))?;
    Ok(BASE64_STANDARD.encode(bytes))
}

fn exit_code(turn: &Turn) -> ExitCode {
    if turn.status.state == TurnState::Done { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

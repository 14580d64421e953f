//! Commands and terminals, which E2B knows by pid.

use async_stream::try_stream;
use axum::{Extension, Json, body::Body, http::HeaderMap, response::Response};
use base64::{Engine, prelude::BASE64_STANDARD};
use sablon_protocol::{
    Code, Env, Result,
    api::{Control, Exit, Notice, TerminalSize},
    guest::{Io, Program, RunningProgram},
};
use sablon_sandboxes::{Output, ProcessInput, ProcessOutput};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Admitted, Inside,
    rpc::{self, Reply, done, only_message, timed_out, timeout_in},
};
use crate::{extract::JsonBody, refusal::invalid};

const SIGTERM: i32 = 15;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Start {
    process: Config,
    pty: Option<Terminal>,
    stdin: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Config {
    cmd: String,
    args: Vec<String>,
    envs: Env,
    cwd: String,
}

#[derive(Deserialize)]
struct Terminal {
    size: TerminalSize,
}

#[derive(Deserialize)]
pub(super) struct Chosen {
    process: Selector,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Selector {
    pid: u32,
}

impl Admitted {
    pub(super) async fn find(&self, chosen: &Chosen) -> Result<RunningProgram> {
        let pid = chosen.process.pid;
        let found = self.sandbox.programs(Some(pid)).await?.pop();
        found
            .ok_or_else(|| Code::NotFound.because(format!("No command with pid {pid} is running.")))
    }
}

/// Its timeout kills it. A caller who merely leaves does not.
pub(super) async fn start(Extension(inside): Inside, headers: HeaderMap, body: Body) -> Response {
    let (request, timeout) = (only_message::<Start>(body).await, timeout_in(&headers));
    let started = async {
        let Start { process: Config { cmd, args, envs, cwd }, pty, stdin } = request?;
        let io = pty.map_or(Io::Pipes { stdin: stdin.unwrap_or(true) }, |it| Io::Terminal(it.size));
        let arguments = [cmd].into_iter().chain(args).collect();
        let program = Program { arguments, folder: cwd, user: inside.user.clone() };
        let started = inside.sandbox.start_program(program, envs, io, timeout).await;
        // The SDKs would take a missing folder for a missing sandbox.
        started.map_err(
            |error| if error.code == Code::NotFound { invalid(error.message) } else { error },
        )
    };
    let started = started.await;
    follow(inside, &headers, started)
}

/// With the output from now on.
pub(super) async fn connect(Extension(inside): Inside, headers: HeaderMap, body: Body) -> Response {
    let attached = async {
        let found = inside.find(&only_message(body).await?).await?;
        inside.sandbox.attach(found.id, found.offset).await
    };
    let attached = attached.await;
    follow(inside, &headers, attached)
}

fn follow(
    inside: Admitted,
    headers: &HeaderMap,
    process: Result<(ProcessInput, ProcessOutput)>,
) -> Response {
    let events = try_stream! {
        // Dropping the input would be taken for hanging up.
        let (_input, mut output) = process?;
        let mut stdout = "stdout";
        while let Some(part) = output.next().await {
            let event = match part {
                Output::Notice(Notice::Attached(process)) => {
                    stdout = if process.terminal { "pty" } else { stdout };
                    json!({ "start": { "pid": process.pid } })
                }
                Output::Stdout(bytes) => json!({ "data": { stdout: BASE64_STANDARD.encode(bytes) } }),
                Output::Stderr(bytes) => json!({ "data": { "stderr": BASE64_STANDARD.encode(bytes) } }),
                // Only a terminal runs ahead of its reader, and E2B has no way to say so.
                Output::Notice(Notice::Skipped { .. }) => continue,
                Output::Notice(Notice::Exit(exit)) => end(exit)?,
                Output::Notice(Notice::Error { code, message }) => Err(code.because(message))?,
            };
            yield json!({ "event": event });
        }
    };
    rpc::respond(inside, timeout_in(headers), Some(json!({ "event": { "keepalive": {} } })), events)
}

fn end(exit: Exit) -> Result<Value> {
    if exit.timed_out {
        return Err(timed_out());
    }
    let cause = if exit.out_of_memory { ", after a process was killed for memory" } else { "" };
    let status = format!("exit status {}{cause}", exit.exit_code);
    let error = (exit.exit_code != 0).then_some(&status);
    let end =
        json!({ "exitCode": exit.exit_code, "exited": true, "status": status, "error": error });
    Ok(json!({ "end": end }))
}

pub(super) async fn list(Extension(inside): Inside, _: JsonBody<Value>) -> Reply {
    let describe = |RunningProgram { pid, program, env, .. }| {
        let (cmd, args) = program.arguments.split_first().unzip();
        json!({ "pid": pid, "config": { "cmd": cmd, "args": args, "envs": env, "cwd": program.folder } })
    };
    let all: Vec<_> = inside.sandbox.programs(None).await?.into_iter().map(describe).collect();
    Ok(Json(json!({ "processes": all })))
}

#[derive(Deserialize)]
pub(super) struct SendSignal {
    #[serde(flatten)]
    chosen: Chosen,
    signal: Signal,
}

#[derive(Deserialize)]
enum Signal {
    #[serde(rename = "SIGNAL_SIGTERM")]
    Terminate,
    #[serde(rename = "SIGNAL_SIGKILL")]
    Kill,
}

pub(super) async fn signal(
    Extension(inside): Inside,
    JsonBody(asked): JsonBody<SendSignal>,
) -> Reply {
    let process = inside.find(&asked.chosen).await?.id;
    match asked.signal {
        Signal::Terminate => {
            inside.sandbox.control(process, Control::Signal { signal: SIGTERM }).await
        }
        Signal::Kill => inside.sandbox.kill(process).await,
    }?;
    done()
}

#[derive(Deserialize)]
pub(super) struct Resize {
    #[serde(flatten)]
    chosen: Chosen,
    pty: Terminal,
}

pub(super) async fn resize(Extension(inside): Inside, JsonBody(asked): JsonBody<Resize>) -> Reply {
    let process = inside.find(&asked.chosen).await?.id;
    inside.sandbox.control(process, Control::Resize(asked.pty.size)).await?;
    done()
}

//! Commands: whole, as server-sent events, or over a WebSocket.

use async_stream::stream;
use axum::{
    Json,
    extract::ws::Message,
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response, sse::Event},
};
use encoding_rs::{Decoder, UTF_8};
use futures::Stream;
use sablon_protocol::{
    Code, Id,
    api::{Control, Exec, ExecResult, Notice, Page, Process, SendSignal},
};
use sablon_sandboxes::{Output, ProcessOutput};
use serde::Deserialize;
use utoipa_axum::routes;

use super::{
    Routes, event, event_stream,
    terminals::{Resume, attach_terminal},
};
use crate::{
    extract::{JsonBody, Named, Path, Query, Upgrade, accepts, parse_json},
    problem::Answer,
    socket,
};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(exec, exec_over_socket))
        .routes(routes!(list_commands, start_command))
        .routes(routes!(attach_command, cancel_command))
        .routes(routes!(signal_command))
}

#[derive(Deserialize)]
pub(super) struct ProcessPath {
    pub(super) id: Id,
}

/// Run a command
///
/// With `Accept: text/event-stream` its output comes as `stdout` and `stderr` events, each a JSON
/// string, among events that each hold a `Notice`. A client that goes away kills the command.
#[utoipa::path(post, path = "/projects/{project}/exec", request_body = Exec, responses((status = 200,
    content((ExecResult = "application/json"), (String = "text/event-stream")))))]
async fn exec(
    Named(project): Named,
    headers: HeaderMap,
    JsonBody(exec): JsonBody<Exec>,
) -> Answer<Response> {
    Ok(match accepts(&headers, "text/event-stream") {
        true => event_stream(events(project.sandbox.stream(exec).await?)),
        false => Json(project.sandbox.exec(exec).await?).into_response(),
    })
}

/// Run a command over a WebSocket
///
/// The first message is an `Exec`. After it, binary messages are input and text ones a `Control`.
/// From the server, text is a `Notice`, and binary is output after one byte: 1 for standard
/// output, 2 for standard error.
#[utoipa::path(get, path = "/projects/{project}/exec", responses((status = 101)))]
async fn exec_over_socket(Named(project): Named, upgrade: Upgrade) -> Response {
    upgrade.on_upgrade(async move |mut socket| {
        let process = async {
            let Some(Ok(Message::Text(exec))) = socket.recv().await else {
                return Err(Code::InvalidRequest.because("The first message must be the command."));
            };
            project.sandbox.interact(parse_json(exec.as_bytes())?).await
        };
        let process = process.await;
        socket::carry(socket, process).await;
    })
}

/// List the commands that are running
#[utoipa::path(get, path = "/projects/{project}/commands",
    responses((status = 200, body = Page<Process>)))]
async fn list_commands(Named(project): Named) -> Answer<Json<Page<Process>>> {
    Ok(Json(project.sandbox.commands().await?.into()))
}

/// Start a command in the background
///
/// It has no timeout unless it gives one. Its last 256 KiB of output can be read until a minute
/// after it ends, by one client.
#[utoipa::path(post, path = "/projects/{project}/commands", request_body = Exec,
    responses((status = 201, body = Process)))]
async fn start_command(
    Named(project): Named,
    JsonBody(exec): JsonBody<Exec>,
) -> Answer<(StatusCode, Json<Process>)> {
    Ok((StatusCode::CREATED, Json(project.sandbox.start_command(exec).await?)))
}

/// Attach to a command over a WebSocket
///
/// Messages are as for `exec`, without the first. Closing the socket leaves it running.
#[utoipa::path(get, path = "/projects/{project}/commands/{id}", params(Resume),
    responses((status = 101)))]
async fn attach_command(
    project: Named,
    path: Path<ProcessPath>,
    resume: Query<Resume>,
    upgrade: Upgrade,
) -> Answer<Response> {
    attach_terminal(project, path, resume, upgrade).await
}

/// Signal a command's process group
#[utoipa::path(post, path = "/projects/{project}/commands/{id}/signal", request_body = SendSignal,
    responses((status = 204)))]
async fn signal_command(
    Named(project): Named,
    Path(path): Path<ProcessPath>,
    JsonBody(SendSignal { signal }): JsonBody<SendSignal>,
) -> Answer<StatusCode> {
    project.sandbox.control(path.id, Control::Signal { signal }).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Kill a command, with all that it started
#[utoipa::path(delete, path = "/projects/{project}/commands/{id}", responses((status = 204)))]
async fn cancel_command(
    Named(project): Named,
    Path(path): Path<ProcessPath>,
) -> Answer<StatusCode> {
    project.sandbox.kill(path.id).await?;
    Ok(StatusCode::NO_CONTENT)
}

fn events(mut output: ProcessOutput) -> impl Stream<Item = Event> {
    let mut stdout = TextEvents::named("stdout");
    let mut stderr = TextEvents::named("stderr");
    stream! {
        while let Some(part) = output.next().await {
            let events = match &part {
                Output::Stdout(data) => vec![stdout.decode(data, false)],
                Output::Stderr(data) => vec![stderr.decode(data, false)],
                Output::Notice(it @ Notice::Attached(_)) => vec![Some(event("attached", it))],
                Output::Notice(it @ Notice::Skipped { .. }) => vec![Some(event("skipped", it))],
                Output::Notice(it @ Notice::Error { .. }) => vec![Some(event("error", it))],
                Output::Notice(it @ Notice::Exit(_)) => {
                    vec![stdout.decode(&[], true), stderr.decode(&[], true), Some(event("exit", it))]
                }
            };
            for event in events.into_iter().flatten() {
                yield event;
            }
        }
    }
}

/// Keeps a character whole when it is split between two reads.
struct TextEvents {
    name: &'static str,
    decoder: Decoder,
}

impl TextEvents {
    fn named(name: &'static str) -> Self {
        Self { name, decoder: UTF_8.new_decoder_without_bom_handling() }
    }

    fn decode(&mut self, data: &[u8], is_last: bool) -> Option<Event> {
        let mut text = String::with_capacity(self.decoder.max_utf8_buffer_length(data.len())?);
        _ = self.decoder.decode_to_string(data, &mut text, is_last);
        (!text.is_empty()).then(|| event(self.name, &text))
    }
}

//! Carries a command or a terminal over a WebSocket.

use std::time::Duration;

use axum::extract::ws::{Message, WebSocket};
use futures::{
    SinkExt, StreamExt,
    stream::{SplitSink, SplitStream},
};
use sablon_protocol::{
    Result,
    api::{Notice, STDERR, STDOUT},
};
use sablon_sandboxes::{Output, ProcessInput, ProcessOutput};
use tokio::time::timeout;

use crate::extract::parse_json;

/// Pings find a client that has gone while its input waits for the process to read.
const PING_INTERVAL: Duration = Duration::from_secs(5);

pub(crate) async fn carry(socket: WebSocket, process: Result<(ProcessInput, ProcessOutput)>) {
    let (mut sink, mut stream) = socket.split();
    let outcome = match process {
        Ok((mut input, mut output)) => tokio::select! {
            () = send_output(&mut output, &mut sink) => Ok(()),
            taken = take_input(&mut stream, &mut input) => taken,
        },
        Err(error) => Err(error),
    };
    if let Err(error) = outcome {
        let notice = Notice::Error { code: error.code, message: error.message };
        _ = sink.send(message(Output::Notice(notice))).await;
    }
    _ = sink.close().await;
    // Closing with input unread would reset the connection, and could lose the last output.
    _ = timeout(Duration::from_secs(30), async { while let Some(Ok(_)) = stream.next().await {} })
        .await;
}

async fn send_output(output: &mut ProcessOutput, sink: &mut SplitSink<WebSocket, Message>) {
    loop {
        let next = std::pin::pin!(output.next());
        let Some(part) = pinging(next, sink).await.flatten() else { return };
        if sink.send(message(part)).await.is_err() {
            return;
        }
    }
}

async fn pinging<T>(
    mut wait: impl Future<Output = T> + Unpin,
    sink: &mut SplitSink<WebSocket, Message>,
) -> Option<T> {
    loop {
        match timeout(PING_INTERVAL, &mut wait).await {
            Ok(done) => return Some(done),
            Err(_) => sink.send(Message::Ping(Default::default())).await.ok()?,
        }
    }
}

async fn take_input(stream: &mut SplitStream<WebSocket>, input: &mut ProcessInput) -> Result<()> {
    while let Some(Ok(message)) = stream.next().await {
        match message {
            Message::Binary(data) => input.write(&data).await,
            Message::Text(json) => input.control(parse_json(json.as_bytes())?).await,
            Message::Close(_) => break,
            Message::Ping(_) | Message::Pong(_) => {}
        }
    }
    Ok(())
}

fn message(output: Output) -> Message {
    match output {
        Output::Stdout(data) => Message::binary([&[STDOUT], &*data].concat()),
        Output::Stderr(data) => Message::binary([&[STDERR], &*data].concat()),
        Output::Notice(notice) => Message::text(serde_json::json!(notice).to_string()),
    }
}

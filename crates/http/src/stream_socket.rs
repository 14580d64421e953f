//! Answers any GET over a WebSocket, for a client that asks for the subprotocol `sablon.stream`.
//!
//! A browser has six HTTP/1.1 connections to a host for all its tabs, which a few followed streams
//! would use up. Sockets do not count among them. The first message is the answer's status and
//! headers in JSON, and binary messages carry its body.

use std::collections::BTreeMap;

use axum::{
    extract::{
        FromRequestParts, Request,
        ws::{Message, WebSocket},
    },
    http::header::SEC_WEBSOCKET_PROTOCOL,
    middleware::Next,
    response::Response,
};
use futures::{Sink, SinkExt, StreamExt};
use serde_json::json;

use crate::{extract::Upgrade, problem::Answer};

const PROTOCOL: &str = "sablon.stream";

pub(crate) async fn carry(request: Request, next: Next) -> Answer<Response> {
    if request.headers().get(SEC_WEBSOCKET_PROTOCOL).is_none_or(|asked| asked != PROTOCOL) {
        return Ok(next.run(request).await);
    }
    let (mut parts, body) = request.into_parts();
    let upgrade = Upgrade::from_request_parts(&mut parts, &()).await?;
    let answer = next.run(Request::from_parts(parts, body)).await;
    Ok(upgrade.speaking(PROTOCOL).on_upgrade(|socket| relay(answer, socket)))
}

async fn relay(answer: Response, socket: WebSocket) {
    let (sink, mut stream) = socket.split();
    let hung_up = async { while let Some(Ok(_)) = stream.next().await {} };
    tokio::select! {
        _ = send(answer, sink) => {}
        () = hung_up => {}
    }
}

async fn send<S: Sink<Message> + Unpin>(answer: Response, mut sink: S) -> Result<(), S::Error> {
    let headers: BTreeMap<_, _> = (answer.headers().iter())
        .filter_map(|(name, value)| Some((name.as_str(), value.to_str().ok()?)))
        .collect();
    let head = json!({ "status": answer.status().as_u16(), "headers": headers });
    sink.send(Message::text(head.to_string())).await?;
    let mut body = answer.into_body().into_data_stream();
    while let Some(Ok(chunk)) = body.next().await {
        sink.send(Message::Binary(chunk)).await?;
    }
    sink.close().await
}

//! The Connect protocol, in JSON: plain bodies for single calls, and envelopes for streams.

use std::{convert::Infallible, future::pending, pin::pin, time::Duration};

use async_stream::stream;
use axum::{
    Json,
    body::{Body, Bytes},
    http::{HeaderMap, StatusCode, header::CONTENT_TYPE},
    response::{IntoResponse, Response},
};
use futures::{Stream, StreamExt, TryStreamExt};
use sablon_protocol::{Code, Error, Result};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::sleep;
use tokio_util::{codec::LengthDelimitedCodec, io::StreamReader};

use super::Admitted;
use crate::{
    extract::{header, parse},
    refusal::invalid,
};

pub(super) const MAX_MESSAGE: usize = 32 << 20;
/// Within what proxies allow a silent connection.
const KEEP_ALIVE: Duration = Duration::from_secs(30);
const MESSAGE: u8 = 0;
const END_OF_STREAM: u8 = 2;

pub(super) type Reply = Result<Json<Value>, Failure>;

pub(super) struct Failure(Error);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl Failure {
    fn describe(&self) -> (StatusCode, Value) {
        let (status, code) = match self.0.code {
            Code::InvalidRequest | Code::TooLarge => (StatusCode::BAD_REQUEST, "invalid_argument"),
            Code::Forbidden => (StatusCode::FORBIDDEN, "permission_denied"),
            Code::NotFound => (StatusCode::NOT_FOUND, "not_found"),
            Code::AlreadyExists => (StatusCode::CONFLICT, "already_exists"),
            Code::Exhausted => (StatusCode::TOO_MANY_REQUESTS, "resource_exhausted"),
            Code::Unresponsive => (StatusCode::GATEWAY_TIMEOUT, "deadline_exceeded"),
            Code::Interrupted | Code::UnexpectedStop => {
                (StatusCode::SERVICE_UNAVAILABLE, "unavailable")
            }
            _ => (StatusCode::INTERNAL_SERVER_ERROR, "internal"),
        };
        (status, json!({ "code": code, "message": self.0.message }))
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let (status, error) = self.describe();
        (status, Json(error)).into_response()
    }
}

pub(super) fn done() -> Reply {
    Ok(Json(json!({})))
}

pub(super) fn timeout_in(headers: &HeaderMap) -> Option<Duration> {
    let milliseconds = header(headers, "connect-timeout-ms")?.parse().ok();
    milliseconds.filter(|it| *it > 0).map(Duration::from_millis)
}

pub(super) fn timed_out() -> Error {
    Code::Unresponsive.because("The time allowed has run out")
}

pub(crate) fn messages<T: DeserializeOwned>(body: Body) -> impl Stream<Item = Result<T>> + Unpin {
    let bytes = StreamReader::new(body.into_data_stream().map_err(std::io::Error::other));
    let mut envelopes = LengthDelimitedCodec::builder();
    envelopes.length_field_offset(1).num_skip(5).max_frame_length(MAX_MESSAGE);
    envelopes.new_read(bytes).map(|message| {
        parse(&message.map_err(|cause| invalid(format!("The stream is not valid: {cause}.")))?)
    })
}

pub(super) async fn only_message<T: DeserializeOwned>(body: Body) -> Result<T> {
    let mut messages = messages(body);
    let first = messages.try_next().await?.ok_or_else(|| invalid("The request is empty."))?;
    // A body that is not read to its end costs the client its connection.
    messages.try_next().await.map(|_| first)
}

/// Sends the events until one is an error, the caller's timeout passes or the sandbox stops running.
pub(super) fn respond(
    inside: Admitted,
    timeout: Option<Duration>,
    keep_alive: Option<Value>,
    events: impl Stream<Item = Result<Value>> + Send + 'static,
) -> Response {
    let envelopes = stream! {
        let mut events = pin!(events);
        let mut cut_off = pin!(async {
            tokio::select! {
                () = inside.interruption() => {
                    Code::Interrupted.because("The sandbox was paused or killed")
                }
                () = sleep_if(timeout) => timed_out(),
            }
        });
        let end = loop {
            let event = tokio::select! {
                biased;
                error = &mut cut_off => Some(Err(error)),
                event = events.next() => event,
                () = sleep(KEEP_ALIVE), if keep_alive.is_some() => keep_alive.clone().map(Ok),
            };
            match event {
                Some(Ok(event)) => yield envelope(MESSAGE, &event),
                Some(Err(error)) => break json!({ "error": Failure(error).describe().1 }),
                None => break json!({}),
            }
        };
        yield envelope(END_OF_STREAM, &end);
    };
    let body = Body::from_stream(envelopes.map(Ok::<_, Infallible>));
    ([(CONTENT_TYPE, "application/connect+json")], body).into_response()
}

async fn sleep_if(duration: Option<Duration>) {
    match duration {
        Some(duration) => sleep(duration).await,
        None => pending().await,
    }
}

fn envelope(flags: u8, message: &Value) -> Bytes {
    let json = message.to_string();
    [&[flags][..], &(json.len() as u32).to_be_bytes(), json.as_bytes()].concat().into()
}

//! Input for a command or a terminal, in one piece or as a stream.

use axum::{Extension, body::Body, http::HeaderMap, response::Response};
use base64::{Engine, prelude::BASE64_STANDARD};
use futures::{TryStreamExt, future::ready, stream};
use sablon_protocol::{Result, api::Control};
use serde::Deserialize;
use serde_json::json;
use tokio::time::{Duration, timeout};

use super::{
    Admitted, Inside,
    processes::Chosen,
    rpc::{self, Reply, done, messages, timed_out, timeout_in},
};
use crate::{extract::JsonBody, refusal::invalid};

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Input {
    Stdin(String),
    Pty(String),
}

impl Input {
    fn decode(&self) -> Result<Vec<u8>> {
        let (Self::Stdin(text) | Self::Pty(text)) = self;
        BASE64_STANDARD
            .decode(text)
            .map_err(|why| invalid(format!("The input is not base64: {why}")))
    }
}

#[derive(Deserialize)]
pub(super) struct SendInput {
    #[serde(flatten)]
    chosen: Chosen,
    input: Input,
}

pub(super) async fn send(Extension(inside): Inside, JsonBody(asked): JsonBody<SendInput>) -> Reply {
    let mut steering = inside.sandbox.steer(inside.find(&asked.chosen).await?.id).await?;
    steering.write(&asked.input.decode()?).await;
    steering.finish().await?;
    done()
}

pub(super) async fn close(Extension(inside): Inside, JsonBody(chosen): JsonBody<Chosen>) -> Reply {
    inside.sandbox.control(inside.find(&chosen).await?.id, Control::CloseStdin).await?;
    done()
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Part {
    Start(Chosen),
    Data { input: Input },
    Keepalive {},
}

/// The answer waits for the end of the input, since a client may stop sending once it has one.
pub(super) async fn stream(Extension(inside): Inside, headers: HeaderMap, body: Body) -> Response {
    let passed =
        timeout(timeout_in(&headers).unwrap_or(Duration::MAX), pass_on(&inside, body)).await;
    let outcome = passed.unwrap_or_else(|_| Err(timed_out())).map(|()| json!({}));
    rpc::respond(inside, None, None, stream::once(ready(outcome)))
}

async fn pass_on(inside: &Admitted, body: Body) -> Result<()> {
    let mut parts = messages(body);
    let Some(Part::Start(chosen)) = parts.try_next().await? else {
        return Err(invalid("The stream must begin by naming its process."));
    };
    let mut steering = inside.sandbox.steer(inside.find(&chosen).await?.id).await?;
    while let Some(part) = parts.try_next().await? {
        match part {
            Part::Start(_) => return Err(invalid("A stream goes to one process.")),
            Part::Data { input } if !steering.write(&input.decode()?).await => break,
            _ => {}
        }
    }
    steering.finish().await
}

//! A model server that says what a test tells it to, in the format of the provider whose path is
//! asked for. A request waits for the next reply in the script.
//!
//! Programs add to the script with `POST /script`, and read `GET /requests`.

mod wire;

use std::{convert::Infallible, sync::Arc};

use async_stream::stream;
use axum::{
    Json, Router,
    body::Body,
    extract::{DefaultBodyLimit, State},
    http::{HeaderMap, StatusCode, Uri},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use parking_lot::Mutex;
use sablon_protocol::api::NewModel;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::{net::TcpListener, sync::mpsc};

use self::wire::Wire;
use crate::{Sablon, eventually};

pub const PROVIDERS: [&str; 4] = ["anthropic", "openai", "gemini", "ollama"];
pub const KEY: &str = "model-key-7d1f09b2";

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Reply {
    pub text: String,
    /// Each a name and arguments. Arguments that are a string are sent as they are.
    pub calls: Vec<(String, Value)>,
    /// The next reply is the rest of this one.
    pub goes_on: bool,
    /// The stream ends before its last message.
    pub is_dropped: bool,
    /// An error, with `text` as its message.
    pub status: Option<u16>,
}

pub fn says(text: &str) -> Reply {
    Reply { text: text.into(), ..Reply::default() }
}

pub fn calls(tool: &str, arguments: Value) -> Reply {
    Reply { calls: vec![(tool.into(), arguments)], ..Reply::default() }
}

pub fn runs(command: &str) -> Reply {
    calls("run_command", json!({ "command": command }))
}

pub fn refuses(status: u16, text: &str) -> Reply {
    Reply { status: Some(status), ..says(text) }
}

#[derive(Clone)]
pub struct ScriptedModel {
    pub url: String,
    script: mpsc::UnboundedSender<Reply>,
    replies: Arc<tokio::sync::Mutex<mpsc::UnboundedReceiver<Reply>>>,
    requests: Arc<Mutex<Vec<Value>>>,
}

impl ScriptedModel {
    /// In this thread's network.
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a port is free");
        let url = format!("http://{}", listener.local_addr().expect("it has an address"));
        let (script, replies) = mpsc::unbounded_channel();
        let model =
            Self { url, script, replies: Arc::new(replies.into()), requests: Arc::default() };
        let add = async |State(model): State<Self>, Json(all): Json<Vec<Reply>>| model.will(all);
        let router = Router::new()
            .route("/script", post(add))
            .route("/requests", get(async |State(model): State<Self>| Json(model.requests())))
            .fallback(answer)
            .layer(DefaultBodyLimit::disable());
        tokio::spawn(axum::serve(listener, router.with_state(model.clone())).into_future());
        model
    }

    pub fn as_provided_by(&self, provider: &str) -> NewModel {
        let (url, key) = (Some(self.url.clone()), Some(KEY.into()));
        NewModel { name: format!("{provider}/scripted"), url, key, window: None }
    }

    /// Answers the trial, which is left out of its requests.
    pub async fn connect_to(&self, sablon: &Sablon, model: &NewModel) {
        self.will([says("ready")]);
        sablon.client.connect_model(model).await.expect("the model is connected");
        self.requests.lock().pop();
    }

    pub fn will(&self, replies: impl IntoIterator<Item = Reply>) {
        replies.into_iter().for_each(|reply| self.script.send(reply).expect("it still serves"));
    }

    /// Their bodies.
    pub fn requests(&self) -> Vec<Value> {
        self.requests.lock().clone()
    }

    /// As JSON text.
    pub fn last_request(&self) -> String {
        self.requests.lock().last().expect("the model was asked").to_string()
    }

    /// Waits until it has had that many requests in all.
    pub async fn is_asked(&self, times: usize) {
        eventually("the model is asked", async || self.requests.lock().len() >= times).await;
    }

    async fn next(&self) -> Reply {
        self.replies.lock().await.recv().await.expect("the script stays open")
    }
}

async fn answer(
    State(model): State<ScriptedModel>,
    uri: Uri,
    headers: HeaderMap,
    Json(request): Json<Value>,
) -> Response {
    let Some(wire) = Wire::at(uri.path()) else { return StatusCode::NOT_FOUND.into_response() };
    let key = wire.key_in(&headers);
    let refusal = if key != KEY {
        Some(refuses(401, &format!("Incorrect API key provided: {key}")))
    } else {
        wire.flaw_in(&request).map(|flaw| refuses(400, flaw))
    };
    model.requests.lock().push(request);
    let mut reply = match refusal {
        Some(refusal) => refusal,
        None => model.next().await,
    };
    if let Some(status) = reply.status {
        let status = StatusCode::from_u16(status).expect("it is a status");
        return (status, [("retry-after", "0")], Json(wire.error(&reply.text))).into_response();
    }
    let frames = stream! {
        yield wire.start();
        loop {
            for word in reply.text.split_inclusive(' ') {
                yield wire.text(word);
            }
            if !reply.goes_on {
                break;
            }
            reply = model.next().await;
        }
        yield wire.calls(&reply.calls);
        if !reply.is_dropped {
            yield wire.end(!reply.calls.is_empty());
        }
    };
    let body = Body::from_stream(futures::StreamExt::map(frames, Ok::<_, Infallible>));
    ([("content-type", wire.media_type())], body).into_response()
}

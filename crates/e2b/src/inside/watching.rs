//! Watching a folder: as a stream, or through a watcher that is polled.

use std::{collections::HashMap, sync::Arc, time::Duration};

use async_stream::try_stream;
use axum::{Extension, Json, body::Body, extract::State, http::HeaderMap, response::Response};
use parking_lot::Mutex;
use sablon_protocol::{
    Code, Error, Id, Result,
    anywhere::{Event, EventKind, Watch},
};
use sablon_sandboxes::{Sandbox, Watcher};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::{
    Admitted, Inside, filesystem,
    rpc::{self, Reply, done, only_message, timeout_in},
};
use crate::{Shared, extract::JsonBody};

/// A poll takes events until there has been none for this long.
const LULL: Duration = Duration::from_millis(10);
const MOST_IN_A_POLL: usize = 1000;

/// Those that are polled. The kernel bounds how many each sandbox has.
#[derive(Default)]
pub(crate) struct Watchers(Mutex<HashMap<String, Arc<Polled>>>);

struct Polled {
    sandbox: Sandbox,
    generation: u64,
    watcher: tokio::sync::Mutex<Watcher>,
}

impl Watchers {
    fn get(&self, inside: &Admitted, id: &str) -> Result<Arc<Polled>> {
        let found = self.0.lock().get(id).cloned();
        found.filter(|polled| polled.sandbox.id() == inside.sandbox.id()).ok_or_else(no_watcher)
    }
}

fn no_watcher() -> Error {
    Code::NotFound.because("The watcher has ended: it was stopped, its folder is gone, or the sandbox or Sablon has restarted.")
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Wanted {
    path: String,
    recursive: bool,
    include_entry: bool,
}

async fn begin(inside: &Admitted, wanted: Wanted) -> Result<Watcher> {
    let watch = Watch { recursive: wanted.recursive, with_details: wanted.include_entry };
    inside.sandbox.watch_at(inside.locate(wanted.path), watch).await
}

pub(super) async fn follow(Extension(inside): Inside, headers: HeaderMap, body: Body) -> Response {
    let watcher = async { begin(&inside, only_message(body).await?).await }.await;
    let events = try_stream! {
        let mut watcher = watcher?;
        yield json!({ "start": {} });
        while let Some(event) = watcher.next().await {
            let event = describe(event)?;
            yield json!({ "filesystem": event });
        }
    };
    rpc::respond(inside, timeout_in(&headers), Some(json!({ "keepalive": {} })), events)
}

pub(super) async fn create(
    State(door): State<Shared>,
    Extension(inside): Inside,
    JsonBody(wanted): JsonBody<Wanted>,
) -> Reply {
    let (watcher, id) = (begin(&inside, wanted).await?.into(), Id::random().to_string());
    let generation = inside.sandbox.record().generation;
    let mut all = door.watchers.0.lock();
    all.retain(|_, polled| {
        let record = polled.sandbox.record();
        record.generation == polled.generation && record.latest.status.has_processes()
    });
    all.insert(id.clone(), Arc::new(Polled { sandbox: inside.sandbox, generation, watcher }));
    Ok(Json(json!({ "watcherId": id })))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Chosen {
    watcher_id: String,
}

pub(super) async fn poll(
    State(door): State<Shared>,
    Extension(inside): Inside,
    JsonBody(chosen): JsonBody<Chosen>,
) -> Reply {
    let polled = door.watchers.get(&inside, &chosen.watcher_id)?;
    let (mut watcher, mut events) = (polled.watcher.lock().await, Vec::new());
    while events.len() < MOST_IN_A_POLL {
        match timeout(LULL, watcher.next()).await {
            Ok(Some(event)) => events.push(describe(event)?),
            Ok(None) if events.is_empty() => return Err(no_watcher().into()),
            _ => break,
        }
    }
    Ok(Json(json!({ "events": events })))
}

pub(super) async fn remove(
    State(door): State<Shared>,
    Extension(inside): Inside,
    JsonBody(chosen): JsonBody<Chosen>,
) -> Reply {
    door.watchers.get(&inside, &chosen.watcher_id)?;
    door.watchers.0.lock().remove(&chosen.watcher_id);
    done()
}

fn describe(Event { kind, name, details }: Event) -> Result<Value> {
    let kind = match kind {
        EventKind::Created => "EVENT_TYPE_CREATE",
        EventKind::Written => "EVENT_TYPE_WRITE",
        EventKind::Removed => "EVENT_TYPE_REMOVE",
        EventKind::MovedAway => "EVENT_TYPE_RENAME",
        EventKind::Touched => "EVENT_TYPE_CHMOD",
        EventKind::Overflow => {
            return Err(
                Code::Internal.because("Changes came too fast, and some were not reported.")
            );
        }
    };
    let name = if name.is_empty() { "." } else { &name };
    Ok(json!({ "name": name, "type": kind, "entry": details.as_ref().map(filesystem::describe) }))
}

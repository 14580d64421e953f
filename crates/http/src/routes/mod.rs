//! Every route under `/api/v1`. The OpenAPI document comes from the handlers' annotations.

mod apps;
mod archive;
mod assistant;
mod code;
mod commands;
mod deployments;
mod domains;
mod files;
mod git;
mod imports;
mod keys;
mod platform;
mod power;
mod previews;
mod projects;
mod releases;
mod services;
mod templates;
mod terminals;
mod usage;
mod versions;

use std::convert::Infallible;

use axum::response::{
    IntoResponse, Response, Sse,
    sse::{Event, KeepAlive},
};
use futures::{Stream, StreamExt};
use serde::Serialize;

type Routes = utoipa_axum::router::OpenApiRouter<crate::Shared>;

pub(crate) fn all() -> Routes {
    projects::routes()
        .merge(power::routes())
        .merge(commands::routes())
        .merge(assistant::routes())
        .merge(deployments::routes())
        .merge(terminals::routes())
        .merge(files::routes())
        .merge(services::routes())
        .merge(previews::routes())
        .merge(archive::routes())
        .merge(code::routes())
        .merge(imports::routes())
        .merge(git::routes())
        .merge(versions::routes())
        .merge(apps::routes())
        .merge(domains::routes())
        .merge(releases::routes())
        .merge(usage::routes())
        .merge(templates::routes())
        .merge(keys::routes())
        .merge(platform::routes())
}

fn event(name: &str, data: &impl Serialize) -> Event {
    Event::default().event(name).data(serde_json::json!(data).to_string())
}

fn event_stream(events: impl Stream<Item = Event> + Send + 'static) -> Response {
    Sse::new(events.map(Ok::<_, Infallible>)).keep_alive(KeepAlive::default()).into_response()
}

/// Stands for a body of raw bytes in the document.
#[derive(utoipa::ToSchema)]
#[schema(value_type = String, format = Binary)]
struct Binary(#[expect(dead_code)] Vec<u8>);

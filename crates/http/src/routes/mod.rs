//! Every route under `/api/v1`. The OpenAPI document comes from the handlers' annotations.

mod account;
mod administration;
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
mod metrics;
mod platform;
mod power;
mod previews;
mod projects;
mod releases;
mod services;
pub(crate) mod signing_in;
mod team;
mod templates;
mod terminals;
mod usage;
mod versions;
mod webhooks;

use std::convert::Infallible;

use axum::{
    Extension, Json,
    http::StatusCode,
    response::{
        IntoResponse, Response, Sse,
        sse::{Event, KeepAlive},
    },
};
use futures::{Stream, StreamExt};
use serde::Serialize;

use crate::{gate::Concerning, problem::Answer};

/// An answer, with what the audit log is to call its subject.
type Audited<T> = Answer<(Extension<Concerning>, T)>;
type Made<T> = Audited<(StatusCode, Json<T>)>;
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
        .merge(account::routes())
        .merge(team::routes())
        .merge(keys::routes())
        .merge(webhooks::routes())
        .merge(administration::routes())
        .merge(metrics::routes())
        .merge(platform::routes())
}

fn concerning<T>(subject: String, answer: T) -> Audited<T> {
    Ok((Extension(Concerning(subject)), answer))
}

fn made<T>(subject: String, it: T) -> Made<T> {
    concerning(subject, (StatusCode::CREATED, Json(it)))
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

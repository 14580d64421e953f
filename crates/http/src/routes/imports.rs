//! Projects made from files that exist.

use axum::{Extension, body::Body, extract::State, http::HeaderMap};
use percent_encoding::percent_decode_str;
use sablon_accounts::Caller;
use sablon_protocol::{
    Code,
    api::{Duplicate, GitImport, NewProject, PROJECT_HEADER, Project},
};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{Binary, Made, Routes, projects::made_project};
use crate::{
    Shared,
    extract::{JsonBody, Named, Query, parse_json, text_header, upload},
};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(import_zip))
        .routes(routes!(import_repository))
        .routes(routes!(duplicate_project))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Naming {
    /// For a project with the usual settings.
    name: Option<String>,
}

/// Make a project from a zip
///
/// Its install command and dev server are worked out. A zip that is refused leaves nothing behind.
#[utoipa::path(post, path = "/imports/zip",
    params(Naming, ("X-Sablon-Project" = Option<String>, Header,
        description = "In place of `name`: a whole `NewProject`, as percent-encoded JSON")),
    request_body(content = Binary, content_type = "application/zip"),
    responses((status = 201, body = Project)))]
async fn import_zip(
    State(core): State<Shared>,
    Extension(caller): Extension<Caller>,
    Query(Naming { name }): Query<Naming>,
    headers: HeaderMap,
    zip: Body,
) -> Made<Project> {
    let new = match (name, text_header(&headers, PROJECT_HEADER)?) {
        (Some(name), None) => NewProject { name, ..NewProject::default() },
        (None, Some(json)) => parse_json(&Vec::from_iter(percent_decode_str(json)))?,
        _ => Err(Code::InvalidRequest.because(format!("Give either `name` or {PROJECT_HEADER}.")))?,
    };
    made_project(core.projects.import(&caller, new, upload(zip)).await?)
}

/// Make a project from a Git repository, and connect it to that
#[utoipa::path(post, path = "/imports/git", request_body = GitImport,
    responses((status = 201, body = Project)))]
async fn import_repository(
    State(core): State<Shared>,
    Extension(caller): Extension<Caller>,
    JsonBody(from): JsonBody<GitImport>,
) -> Made<Project> {
    made_project(core.projects.import_repository(&caller, from).await?)
}

/// Duplicate a project, with its files, data, versions, settings, variables and services
///
/// It works in any state, and starts nothing.
#[utoipa::path(post, path = "/projects/{project}/duplicate", request_body = Duplicate,
    responses((status = 201, body = Project)))]
async fn duplicate_project(
    State(core): State<Shared>,
    Extension(caller): Extension<Caller>,
    Named(project): Named,
    JsonBody(copy): JsonBody<Duplicate>,
) -> Made<Project> {
    made_project(core.projects.duplicate(&caller, &project, copy).await?)
}

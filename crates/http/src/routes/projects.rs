//! Projects, and their changes of state.

use axum::{
    Extension, Json,
    extract::State,
    http::{HeaderMap, StatusCode},
    response::Response,
};
use futures::StreamExt;
use sablon_accounts::Caller;
use sablon_protocol::{
    Code,
    api::{NewProject, Page, Project, ProjectChanges, ProjectFilter, StateEvent},
};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{Made, Routes, event, event_stream, made};
use crate::{
    Shared,
    extract::{JsonBody, Named, Query, text_header},
    problem::Answer,
};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(create_project, list_projects))
        .routes(routes!(get_project, change_project, remove_project))
        .routes(routes!(follow_events))
        .routes(routes!(get_timeline))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Confirmation {
    /// The project's exact name.
    pub(super) confirm: Option<String>,
}

/// Make a project
#[utoipa::path(post, path = "/projects", request_body = NewProject,
    params(("Idempotency-Key" = Option<String>, Header)), responses((status = 201, body = Project)))]
async fn create_project(
    State(core): State<Shared>,
    Extension(caller): Extension<Caller>,
    headers: HeaderMap,
    JsonBody(new): JsonBody<NewProject>,
) -> Made<Project> {
    let key = text_header(&headers, "Idempotency-Key")?;
    made_project(core.projects.create(&caller, new, key).await?)
}

pub(super) fn made_project(project: Project) -> Made<Project> {
    made(format!("{} ({})", project.name, project.id), project)
}

/// List projects, by name
#[utoipa::path(get, path = "/projects", params(ProjectFilter),
    responses((status = 200, body = Page<Project>)))]
async fn list_projects(
    State(core): State<Shared>,
    Extension(caller): Extension<Caller>,
    Query(filter): Query<ProjectFilter>,
) -> Answer<Json<Page<Project>>> {
    Ok(Json(core.projects.list(&caller, filter).await?))
}

/// Show a project
#[utoipa::path(get, path = "/projects/{project}", responses((status = 200, body = Project)))]
async fn get_project(Named(project): Named) -> Json<Project> {
    Json(project.describe())
}

/// Change a project's settings
#[utoipa::path(patch, path = "/projects/{project}", request_body = ProjectChanges,
    responses((status = 200, body = Project)))]
async fn change_project(
    State(core): State<Shared>,
    Named(mut project): Named,
    JsonBody(changes): JsonBody<ProjectChanges>,
) -> Answer<Json<Project>> {
    core.projects.change(&mut project, changes).await?;
    Ok(Json(project.describe()))
}

/// Remove a project, with every file
#[utoipa::path(delete, path = "/projects/{project}", params(Confirmation),
    responses((status = 204)))]
async fn remove_project(
    State(core): State<Shared>,
    Named(project): Named,
    Query(Confirmation { confirm }): Query<Confirmation>,
) -> Answer<StatusCode> {
    core.projects.remove(project, confirm.as_deref()).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Follow a project's changes of state
///
/// It begins with the present state, or resumes after `Last-Event-ID`.
#[utoipa::path(get, path = "/projects/{project}/events",
    params(("Last-Event-ID" = Option<u64>, Header)),
    responses((status = 200, body = StateEvent, content_type = "text/event-stream")))]
async fn follow_events(Named(project): Named, headers: HeaderMap) -> Answer<Response> {
    let after = text_header(&headers, "Last-Event-ID")?.map(str::parse).transpose();
    let after = after.map_err(|_| Code::InvalidRequest.because("Last-Event-ID is a number."))?;
    // An error ends the stream, and the client resumes it.
    Ok(event_stream(project.events(after).filter_map(async |change| {
        change.ok().map(|change| event("state", &change).id(change.id.to_string()))
    })))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Paging {
    /// The `next` of the page before.
    after: Option<u64>,
    /// From 1 to 1,000; 100 by default.
    limit: Option<u32>,
}

/// List a project's changes of state, each with its cause, the newest first
#[utoipa::path(get, path = "/projects/{project}/timeline", params(Paging),
    responses((status = 200, body = Page<StateEvent>)))]
async fn get_timeline(
    Named(project): Named,
    Query(paging): Query<Paging>,
) -> Answer<Json<Page<StateEvent>>> {
    Ok(Json(project.timeline(paging.after, paging.limit).await?))
}

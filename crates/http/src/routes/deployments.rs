//! The DevOps agent's jobs.

use axum::{Extension, Json, extract::State, http::StatusCode, response::Response};
use futures::StreamExt;
use sablon_accounts::Caller;
use sablon_protocol::api::{Answers, Job, NewDeployment, Project};
use utoipa_axum::routes;

use super::{Made, Routes, event, event_stream, projects::made_project};
use crate::{
    Shared,
    extract::{JsonBody, Named},
    problem::Answer,
};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(deploy))
        .routes(routes!(follow_job))
        .routes(routes!(cancel_job))
        .routes(routes!(answer_job))
}

/// Have the DevOps agent deploy repositories
///
/// It answers at once, with a project of the kind `devops` whose `job` tells how that goes.
#[utoipa::path(post, path = "/deployments", request_body = NewDeployment,
    responses((status = 201, body = Project)))]
async fn deploy(
    State(core): State<Shared>,
    Extension(caller): Extension<Caller>,
    JsonBody(new): JsonBody<NewDeployment>,
) -> Made<Project> {
    made_project(core.devops.deploy(&caller, new).await?)
}

/// Follow a job until it ends
#[utoipa::path(get, path = "/projects/{project}/job/events",
    responses((status = 200, body = Job, content_type = "text/event-stream")))]
async fn follow_job(State(core): State<Shared>, Named(project): Named) -> Answer<Response> {
    Ok(event_stream(core.devops.follow(&project).await?.map(|job| event("job", &job))))
}

/// Cancel a job
#[utoipa::path(post, path = "/projects/{project}/job/cancel", responses((status = 200, body = Job)))]
async fn cancel_job(State(core): State<Shared>, Named(project): Named) -> Answer<Json<Job>> {
    Ok(Json(core.devops.cancel(&project).await?))
}

/// Give a job the variables that it waits for
#[utoipa::path(post, path = "/projects/{project}/job/answers", request_body = Answers,
    responses((status = 204)))]
async fn answer_job(
    State(core): State<Shared>,
    Named(project): Named,
    JsonBody(answers): JsonBody<Answers>,
) -> Answer<StatusCode> {
    core.devops.answer(project, answers).await?;
    Ok(StatusCode::NO_CONTENT)
}

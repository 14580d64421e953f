//! A project's own Git repository, and its remote.

use axum::{Json, extract::State, http::StatusCode};
use sablon_protocol::api::{GitAction, GitConnection, GitStatus, NewRemote, Remote};
use utoipa_axum::routes;

use super::Routes;
use crate::{
    Shared,
    extract::{JsonBody, Named},
    problem::Answer,
};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(get_git_status, act_on_git)).routes(routes!(
        get_remote,
        connect_remote,
        disconnect_remote
    ))
}

/// Show the branch, the changes, and whether any work exists nowhere else
///
/// It runs Git, so it starts the sandbox.
#[utoipa::path(get, path = "/projects/{project}/git", responses((status = 200, body = GitStatus)))]
async fn get_git_status(
    State(core): State<Shared>,
    Named(project): Named,
) -> Answer<Json<GitStatus>> {
    Ok(Json(core.projects.git_status(&project).await?))
}

/// Commit, push, pull, fetch or switch branch
#[utoipa::path(post, path = "/projects/{project}/git", request_body = GitAction,
    responses((status = 200, body = GitStatus)))]
async fn act_on_git(
    State(core): State<Shared>,
    Named(project): Named,
    JsonBody(action): JsonBody<GitAction>,
) -> Answer<Json<GitStatus>> {
    Ok(Json(core.projects.act_on_git(&project, action).await?))
}

/// Show the repository that is connected, without starting anything
#[utoipa::path(get, path = "/projects/{project}/git/remote",
    responses((status = 200, body = GitConnection)))]
async fn get_remote(
    State(core): State<Shared>,
    Named(project): Named,
) -> Answer<Json<GitConnection>> {
    Ok(Json(GitConnection { remote: core.projects.remote(&project).await? }))
}

/// Connect a repository, over HTTPS with a token or over SSH with a key that Sablon makes
#[utoipa::path(put, path = "/projects/{project}/git/remote", request_body = NewRemote,
    responses((status = 200, body = Remote)))]
async fn connect_remote(
    State(core): State<Shared>,
    Named(project): Named,
    JsonBody(new): JsonBody<NewRemote>,
) -> Answer<Json<Remote>> {
    Ok(Json(core.projects.connect(&project, new).await?))
}

/// Disconnect the repository, and forget its credentials
#[utoipa::path(delete, path = "/projects/{project}/git/remote", responses((status = 204)))]
async fn disconnect_remote(
    State(core): State<Shared>,
    Named(project): Named,
) -> Answer<StatusCode> {
    core.projects.disconnect(&project).await?;
    Ok(StatusCode::NO_CONTENT)
}

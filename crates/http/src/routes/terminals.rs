//! Terminals.

use axum::{Json, http::StatusCode, response::Response};
use sablon_protocol::api::{NewTerminal, Page, Process};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{Routes, commands::ProcessPath};
use crate::{
    extract::{JsonBody, Named, Path, Query, Upgrade},
    problem::Answer,
    socket,
};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(open_terminal, list_terminals))
        .routes(routes!(attach_terminal, close_terminal))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Resume {
    /// How many bytes of output the client has seen already.
    #[serde(default)]
    offset: u64,
}

/// Open a terminal
#[utoipa::path(post, path = "/projects/{project}/terminals", request_body = NewTerminal,
    responses((status = 201, body = Process)))]
async fn open_terminal(
    Named(project): Named,
    JsonBody(new): JsonBody<NewTerminal>,
) -> Answer<(StatusCode, Json<Process>)> {
    Ok((StatusCode::CREATED, Json(project.sandbox.open_terminal(new).await?)))
}

/// List the open terminals
#[utoipa::path(get, path = "/projects/{project}/terminals",
    responses((status = 200, body = Page<Process>)))]
async fn list_terminals(Named(project): Named) -> Answer<Json<Page<Process>>> {
    Ok(Json(project.sandbox.terminals().await?.into()))
}

/// Attach to a terminal over a WebSocket
///
/// Messages are as for a command. Closing the socket leaves the terminal running.
#[utoipa::path(get, path = "/projects/{project}/terminals/{id}", params(Resume),
    responses((status = 101)))]
pub(super) async fn attach_terminal(
    Named(project): Named,
    Path(path): Path<ProcessPath>,
    Query(resume): Query<Resume>,
    upgrade: Upgrade,
) -> Answer<Response> {
    let terminal = project.sandbox.attach(path.id, resume.offset).await?;
    Ok(upgrade.on_upgrade(|socket| socket::carry(socket, Ok(terminal))))
}

/// Close a terminal, and kill what runs in it
#[utoipa::path(delete, path = "/projects/{project}/terminals/{id}", responses((status = 204)))]
async fn close_terminal(
    Named(project): Named,
    Path(path): Path<ProcessPath>,
) -> Answer<StatusCode> {
    project.sandbox.kill(path.id).await?;
    Ok(StatusCode::NO_CONTENT)
}

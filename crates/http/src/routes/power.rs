//! The power menu.

use axum::{Json, http::StatusCode};
use sablon_protocol::api::{Cause, KeepAlive, Project};
use sablon_sandboxes::Request;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{Routes, projects::Confirmation};
use crate::{
    extract::{JsonBody, Named, Query},
    problem::Answer,
};

type Settled = Answer<(StatusCode, Json<Project>)>;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Waiting {
    /// With `false`, the answer is 202 and comes before the sandbox has settled.
    wait: Option<bool>,
}

async fn act(Named(project): Named, request: Request, waiting: Waiting) -> Settled {
    let cause = if request == Request::Look { Cause::Open } else { Cause::Request };
    let (status, sandbox) = match waiting.wait {
        Some(false) => {
            (StatusCode::ACCEPTED, project.sandbox.request_without_waiting(request, cause).await?)
        }
        _ => (StatusCode::OK, project.sandbox.request(request, cause).await?),
    };
    Ok((status, Json(project.describe_with(&sandbox))))
}

macro_rules! actions {
    ($($(#[$doc:meta])* $name:ident $path:literal => $request:ident,)*) => {
        $(
            $(#[$doc])*
            #[utoipa::path(post, path = $path, params(Waiting),
                responses((status = 200, body = Project), (status = 202, body = Project)))]
            async fn $name(project: Named, Query(waiting): Query<Waiting>) -> Settled {
                act(project, Request::$request, waiting).await
            }
        )*

        pub(super) fn routes() -> Routes {
            Routes::new()$(.routes(routes!($name)))*.routes(routes!(delete_sandbox)).routes(routes!(keep_alive))
        }
    };
}

actions! {
    /// Open a project: start its sandbox, unless it has failed
    open_sandbox "/projects/{project}/sandbox/open" => Look,
    /// Start or resume the sandbox, or rebuild one that has failed
    start_sandbox "/projects/{project}/sandbox/start" => Work,
    /// Freeze the sandbox, keeping its processes
    pause_sandbox "/projects/{project}/sandbox/pause" => Pause,
    /// Make a new container on the current image, around the same files
    restart_sandbox "/projects/{project}/sandbox/restart" => Restart,
    /// Turn the sandbox off, keeping its files
    stop_sandbox "/projects/{project}/sandbox/stop" => Stop,
    /// Write the archive now, and remove the container and its storage
    archive_sandbox "/projects/{project}/sandbox/archive" => Archive,
}

/// Count as activity for a while. It starts nothing
#[utoipa::path(post, path = "/projects/{project}/sandbox/keep-alive", request_body = KeepAlive,
    responses((status = 200, body = Project)))]
async fn keep_alive(
    Named(project): Named,
    JsonBody(alive): JsonBody<KeepAlive>,
) -> Answer<Json<Project>> {
    project.sandbox.keep_alive(alive.seconds).await?;
    Ok(Json(project.describe()))
}

/// Delete the container and every file. The project stays, and opens empty
#[utoipa::path(delete, path = "/projects/{project}/sandbox", params(Confirmation, Waiting),
    responses((status = 200, body = Project), (status = 202, body = Project)))]
async fn delete_sandbox(
    project: Named,
    Query(Confirmation { confirm }): Query<Confirmation>,
    Query(waiting): Query<Waiting>,
) -> Settled {
    project.0.require_confirmation(confirm.as_deref())?;
    act(project, Request::Delete, waiting).await
}

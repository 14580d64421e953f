//! The power menu.

use axum::{Json, http::StatusCode};
use sablon_protocol::api::Project;
use sablon_sandboxes::Request;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{Routes, projects::Confirmation};
use crate::{
    extract::{Named, Query},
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
    let (status, sandbox) = match waiting.wait {
        Some(false) => {
            (StatusCode::ACCEPTED, project.sandbox.request_without_waiting(request).await?)
        }
        _ => (StatusCode::OK, project.sandbox.request(request).await?),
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
            Routes::new()$(.routes(routes!($name)))*.routes(routes!(delete_sandbox))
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

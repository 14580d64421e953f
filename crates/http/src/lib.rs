//! The HTTP API: a door that translates, and holds no rules.

mod auth;
mod extract;
mod gate;
mod linger;
mod needs;
mod openapi;
mod problem;
mod routes;
mod socket;
mod stream_socket;

use std::sync::Arc;

use axum::{
    Json, Router,
    http::{Method, Uri},
    middleware,
    routing::get,
};
use sablon_accounts::Accounts;
use sablon_assistant::Assistant;
use sablon_devops::Devops;
use sablon_gateway::{Gateway, Site};
use sablon_projects::Projects;
use sablon_protocol::Code;
use sablon_publish::Publisher;
use sablon_sandboxes::Sandboxes;
use sablon_webhooks::Webhooks;

use crate::{gate::Gate, problem::Problem};

pub struct Core {
    pub accounts: Accounts,
    pub assistant: Assistant,
    pub devops: Devops,
    pub projects: Projects,
    pub publisher: Publisher,
    pub sandboxes: Sandboxes,
    pub gateway: Gateway,
    pub site: Site,
    pub webhooks: Webhooks,
}

type Shared = Arc<Core>;

pub fn router(core: Shared) -> Router {
    let ((api, paths), document) = (routes::all().split_for_parts(), Arc::new(document()));
    let mcp = sablon_mcp::router(
        core.projects.clone(),
        core.gateway.clone(),
        core.publisher.clone(),
        core.devops.clone(),
    );
    let api = api
        .route_layer(middleware::from_fn_with_state(
            Gate::new(core.clone(), paths),
            gate::guard_api,
        ))
        .merge(routes::signing_in::routes())
        .route("/openapi.json", get(async move || Json(openapi::Document::clone(&document))))
        .layer(middleware::from_fn(stream_socket::carry))
        .layer(middleware::map_request(linger::linger));
    Router::new()
        .nest(openapi::PREFIX, api)
        .merge(mcp.route_layer(middleware::from_fn_with_state(core.clone(), gate::guard_mcp)))
        // The server listens only once the machine is ready, and ends when the machine does.
        .route("/healthz", get("ok\n"))
        .merge(sablon_studio::router())
        .merge(routes::signing_in::pages())
        .fallback(no_route)
        .method_not_allowed_fallback(wrong_method)
        .with_state(core)
}

/// What `/api/v1/openapi.json` answers.
pub fn document() -> openapi::Document {
    openapi::document(routes::all().merge(routes::signing_in::routes()).into_openapi())
}

async fn no_route(uri: Uri) -> Problem {
    let path = uri.path();
    Code::NotFound
        .because(format!("There is no route {path:.200}. See /api/v1/openapi.json."))
        .into()
}

async fn wrong_method(method: Method) -> Problem {
    Code::MethodNotAllowed.because(format!("This route does not take {method}.")).into()
}

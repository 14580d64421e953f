//! The HTTP API: a door that translates, and holds no rules.

mod auth;
mod extract;
mod linger;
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
    routing::{get, post},
};
use sablon_accounts::Accounts;
use sablon_assistant::Assistant;
use sablon_devops::Devops;
use sablon_gateway::{Gateway, Site};
use sablon_projects::Projects;
use sablon_protocol::Code;
use sablon_publish::Publisher;
use sablon_sandboxes::Sandboxes;

pub use crate::auth::sign_in_link;
use crate::problem::Problem;

pub struct Core {
    pub accounts: Accounts,
    pub assistant: Assistant,
    pub devops: Devops,
    pub projects: Projects,
    pub publisher: Publisher,
    pub sandboxes: Sandboxes,
    pub gateway: Gateway,
    pub site: Site,
}

type Shared = Arc<Core>;

pub fn router(core: Shared) -> Router {
    let (api, paths) = routes::all().split_for_parts();
    let document = Arc::new(openapi::document(paths));
    let require_caller = middleware::from_fn_with_state(core.clone(), auth::require_caller);
    let mcp = sablon_mcp::router(
        core.projects.clone(),
        core.gateway.clone(),
        core.publisher.clone(),
        core.devops.clone(),
    );
    let api = api
        .route_layer(require_caller.clone())
        .route("/openapi.json", get(async move || Json(openapi::Document::clone(&document))))
        .layer(middleware::from_fn(stream_socket::carry))
        .layer(middleware::map_request(linger::linger));
    Router::new()
        .nest(openapi::PREFIX, api)
        .merge(mcp.route_layer(require_caller))
        // The server listens only once the machine is ready, and ends when the machine does.
        .route("/healthz", get("ok\n"))
        .merge(sablon_studio::router())
        .route(auth::SIGN_IN_PATH, get(auth::sign_in))
        .route("/sign-out", post(auth::sign_out))
        .fallback(no_route)
        .method_not_allowed_fallback(wrong_method)
        .with_state(core)
}

/// What `/api/v1/openapi.json` answers.
pub fn document() -> openapi::Document {
    openapi::document(routes::all().into_openapi())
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

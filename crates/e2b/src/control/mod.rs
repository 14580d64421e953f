//! E2B's control API.

mod create;
mod lifetime;
mod lists;
mod network;
mod records;
mod snapshots;

use std::net::SocketAddr;

use axum::{
    Router,
    extract::{ConnectInfo, FromRequestParts, Path, Request, State},
    http::{Method, Uri, request::Parts},
    middleware::{self, Next},
    response::Response,
    routing::{any, delete, get, post, put},
};
use sablon_accounts::{Caller, Whereabouts};
use sablon_projects::Project;
use sablon_protocol::{
    Code, OrInternal,
    api::{KeyKind, Operation, ProjectKind, Role},
};

use crate::{
    Shared,
    extract::header,
    refusal::{Answer, Refusal, invalid, unsupported},
};

/// Building templates, volumes, secrets, logs and the like.
const UNSUPPORTED: [&str; 12] = [
    "/sandboxes/{id}/{*rest}",
    "/v2/sandboxes/{id}/{*rest}",
    "/templates",
    "/templates/{id}/{*rest}",
    "/v2/templates",
    "/v2/templates/{*rest}",
    "/v3/templates",
    "/default-templates",
    "/volumes",
    "/volumes/{*rest}",
    "/secrets",
    "/secrets/{*rest}",
];

pub(crate) fn router(door: &Shared) -> Router {
    let versioned = Router::new()
        .route("/sandboxes", post(create::create).get(lists::sandboxes))
        .route("/sandboxes/{id}/connect", post(lifetime::connect));
    let routes = Router::new()
        .nest("/v2", versioned.clone())
        .merge(versioned)
        .route("/sandboxes/{id}", get(records::info).delete(lifetime::kill))
        .route("/sandboxes/{id}/resume", post(lifetime::resume))
        .route("/sandboxes/{id}/pause", post(lifetime::pause))
        .route("/sandboxes/{id}/timeout", post(lifetime::set_timeout))
        .route("/sandboxes/{id}/paused-retention", put(lifetime::set_retention))
        .route("/sandboxes/{id}/metrics", get(records::metrics))
        .route("/sandboxes/{id}/network", put(network::update))
        .route("/sandboxes/{id}/fork", post(create::fork))
        .route("/sandboxes/{id}/snapshots", post(snapshots::create))
        .route("/snapshots", get(lists::snapshots))
        .route("/templates/{id}", delete(snapshots::remove))
        .route("/templates/aliases/{id}", get(snapshots::find));
    (UNSUPPORTED.into_iter().fold(routes, |routes, path| routes.route(path, any(refuse))))
        .method_not_allowed_fallback(refuse)
        .route_layer(middleware::from_fn_with_state(door.clone(), require_key))
        .with_state(door.clone())
}

async fn refuse(method: Method, uri: Uri) -> Refusal {
    unsupported(&format!("{method} {:.200}", uri.path())).into()
}

async fn require_key(
    State(door): State<Shared>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    mut request: Request,
    next: Next,
) -> Answer<Response> {
    let key = header(request.headers(), "x-api-key").unwrap_or_default();
    let from = door.site.client_address(request.headers(), peer.ip());
    let identity = door.accounts.by_token(key, &[KeyKind::E2b], from).await?;
    let caller = identity.acting(Whereabouts::default()).await?;
    // Even reading a sandbox's record gives the token that runs commands in it.
    caller.require(Role::Editor)?;
    let (method, path) = (request.method(), request.uri().path());
    let deed = (method != Method::GET)
        .then(|| caller.deed(Some(caller.owner()), &format!("e2b.{method}"), path.into()));
    request.extensions_mut().insert(caller);
    let response = next.run(request).await;
    if let Some(deed) = deed {
        deed.end(response.status().as_u16());
    }
    Ok(response)
}

/// The caller's E2B sandbox that the path names. A key opens no other kind of project.
struct Named(Project);

impl FromRequestParts<Shared> for Named {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, door: &Shared) -> Answer<Self> {
        let id = Path::<String>::from_request_parts(parts, door).await;
        let id = id.map_err(|refusal| invalid(refusal.body_text()))?.0;
        let caller = parts.extensions.get::<Caller>().ok_or("no caller").or_internal("routing")?;
        let is_ours = |project: &Project| {
            let record = project.current_record();
            record.kind == ProjectKind::E2b
                && record.sandbox.latest.status.operation != Some(Operation::Deleting)
        };
        match door.projects.find(caller, &id).await {
            Ok(project) if is_ours(&project) => Ok(Self(project)),
            Err(error) if error.code != Code::NotFound => Err(error.into()),
            _ => {
                Err(Code::NotFound.because(format!("The sandbox {id:.80?} was not found.")).into())
            }
        }
    }
}

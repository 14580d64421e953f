//! Previews, and sharing them.

use axum::{Extension, Json, extract::State, http::StatusCode};
use sablon_accounts::Caller;
use sablon_protocol::{
    Id,
    api::{NewPreview, NewShare, Page, Preview, Share},
};
use serde::Deserialize;
use utoipa_axum::routes;

use super::Routes;
use crate::{
    Shared,
    extract::{JsonBody, Named, Path},
    problem::Answer,
};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(create_preview))
        .routes(routes!(create_share, list_shares))
        .routes(routes!(revoke_share))
}

/// Get a link and a token for a preview
#[utoipa::path(post, path = "/projects/{project}/previews", request_body = NewPreview,
    responses((status = 200, body = Preview)))]
async fn create_preview(
    State(core): State<Shared>,
    Extension(caller): Extension<Caller>,
    Named(project): Named,
    JsonBody(new): JsonBody<NewPreview>,
) -> Answer<Json<Preview>> {
    Ok(Json(core.gateway.preview(
        &caller,
        project.id(),
        project.preview_port_for(&caller, new.port).await?,
    )))
}

/// Make a share link, or make a port public
#[utoipa::path(post, path = "/projects/{project}/shares", request_body = NewShare,
    responses((status = 201, body = Share)))]
async fn create_share(
    State(core): State<Shared>,
    Named(project): Named,
    JsonBody(new): JsonBody<NewShare>,
) -> Answer<(StatusCode, Json<Share>)> {
    let share = core.projects.share(&project, new).await?;
    Ok((StatusCode::CREATED, Json(core.gateway.describe(project.id(), share))))
}

/// List the share links and public ports that are in force
#[utoipa::path(get, path = "/projects/{project}/shares", responses((status = 200, body = Page<Share>)))]
async fn list_shares(
    State(core): State<Shared>,
    Named(project): Named,
) -> Answer<Json<Page<Share>>> {
    let shares = core.projects.shares(project.id()).await?.into_iter();
    Ok(Json(Vec::from_iter(shares.map(|share| core.gateway.describe(project.id(), share))).into()))
}

#[derive(Deserialize)]
struct SharePath {
    id: Id,
}

/// Revoke a share link, or make a port private again
#[utoipa::path(delete, path = "/projects/{project}/shares/{id}", responses((status = 204)))]
async fn revoke_share(
    State(core): State<Shared>,
    Named(project): Named,
    Path(share): Path<SharePath>,
) -> Answer<StatusCode> {
    core.projects.revoke(&project, &share.id).await?;
    Ok(StatusCode::NO_CONTENT)
}

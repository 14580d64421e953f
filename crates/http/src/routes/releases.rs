//! Publishing, and an app's releases with their logs and their images.

use axum::{Extension, Json, body::Body, extract::State, http::StatusCode, response::Response};
use sablon_accounts::Caller;
use sablon_protocol::api::{NewRelease, Page, Push, Pushed, Release, Review, Rollback};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{
    Binary, Routes,
    apps::NamedApp,
    archive::attachment_of,
    services::{LogQuery, log},
};
use crate::{
    Shared,
    extract::{JsonBody, Named, Path, Query},
    problem::Answer,
};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(publish))
        .routes(routes!(review_publishing))
        .routes(routes!(cancel_publishing))
        .routes(routes!(roll_back))
        .routes(routes!(list_releases))
        .routes(routes!(get_release))
        .routes(routes!(read_build_log))
        .routes(routes!(export_image))
        .routes(routes!(push_image))
}

#[derive(Deserialize)]
struct Which {
    release: u32,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Waiting {
    /// With `false`, the answer is 202 as soon as the build begins.
    wait: Option<bool>,
}

/// Build the code and deploy it
///
/// It answers once the release is live, and goes on if the caller leaves.
#[utoipa::path(post, path = "/projects/{project}/publish", params(Waiting), request_body = NewRelease,
    responses((status = 200, body = Release), (status = 202, body = Release)))]
async fn publish(
    State(core): State<Shared>,
    Named(project): Named,
    Query(Waiting { wait }): Query<Waiting>,
    JsonBody(new): JsonBody<NewRelease>,
) -> Answer<(StatusCode, Json<Release>)> {
    let publishing = core.publisher.publish(&project, new).await?;
    Ok(match wait {
        Some(false) => (StatusCode::ACCEPTED, Json(publishing.release)),
        _ => (StatusCode::OK, Json(publishing.live().await?)),
    })
}

/// Show what publishing would do, and what would stop it
#[utoipa::path(post, path = "/projects/{project}/publish/review", request_body = NewRelease,
    responses((status = 200, body = Review)))]
async fn review_publishing(
    State(core): State<Shared>,
    Named(project): Named,
    JsonBody(new): JsonBody<NewRelease>,
) -> Answer<Json<Review>> {
    Ok(Json(core.publisher.review(&project, &new).await?))
}

/// Give up the release that is on its way, if there is one
#[utoipa::path(post, path = "/projects/{project}/apps/{app}/cancel", responses((status = 204)))]
async fn cancel_publishing(NamedApp(app): NamedApp) -> StatusCode {
    app.cancel();
    StatusCode::NO_CONTENT
}

/// Serve an earlier release again, with the present variables and data
#[utoipa::path(post, path = "/projects/{project}/apps/{app}/rollback", request_body = Rollback,
    responses((status = 200, body = Release)))]
async fn roll_back(
    NamedApp(app): NamedApp,
    JsonBody(to): JsonBody<Rollback>,
) -> Answer<Json<Release>> {
    Ok(Json(app.roll_back(to.release).await?))
}

/// List an app's releases, the newest first
#[utoipa::path(get, path = "/projects/{project}/apps/{app}/releases",
    responses((status = 200, body = Page<Release>)))]
async fn list_releases(NamedApp(app): NamedApp) -> Answer<Json<Page<Release>>> {
    Ok(Json(app.releases().await?.into()))
}

/// Show a release
#[utoipa::path(get, path = "/projects/{project}/apps/{app}/releases/{release}",
    responses((status = 200, body = Release)))]
async fn get_release(NamedApp(app): NamedApp, Path(which): Path<Which>) -> Answer<Json<Release>> {
    Ok(Json(app.release(which.release).await?))
}

/// Read a release's build log. Followed, it ends once the release is live or has failed
#[utoipa::path(get, path = "/projects/{project}/apps/{app}/releases/{release}/logs", params(LogQuery),
    responses((status = 200, body = String)))]
async fn read_build_log(
    NamedApp(app): NamedApp,
    Path(which): Path<Which>,
    Query(LogQuery { offset, follow }): Query<LogQuery>,
) -> Answer<Response> {
    Ok(log(offset, Body::from_stream(app.build_log(which.release, offset, follow).await?)))
}

/// Download a release's image, as an OCI layout that `docker load` reads too
#[utoipa::path(get, path = "/projects/{project}/apps/{app}/releases/{release}/image",
    responses((status = 200, body = Binary, content_type = "application/x-tar")))]
async fn export_image(NamedApp(app): NamedApp, Path(which): Path<Which>) -> Answer<Response> {
    let (name, tar) = app.export(which.release).await?;
    Ok(attachment_of("tar", "application/x-tar", &name, Body::from_stream(tar)))
}

/// Push a release's image to a registry
#[utoipa::path(post, path = "/projects/{project}/apps/{app}/releases/{release}/push",
    request_body = Push, responses((status = 200, body = Pushed)))]
async fn push_image(
    NamedApp(app): NamedApp,
    Path(which): Path<Which>,
    Extension(caller): Extension<Caller>,
    JsonBody(to): JsonBody<Push>,
) -> Answer<Json<Pushed>> {
    Ok(Json(app.push(which.release, &to, caller.role()).await?))
}

//! Versions of the code.

use axum::{Json, http::StatusCode};
use sablon_protocol::{
    Id,
    api::{Diff, NewVersion, Page, Restored, Version, VersionKind},
};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::Routes;
use crate::{
    extract::{JsonBody, Named, Path, Query},
    problem::Answer,
};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_versions, save_version))
        .routes(routes!(remove_version))
        .routes(routes!(diff_versions))
        .routes(routes!(restore_version))
}

#[derive(Deserialize)]
struct VersionPath {
    version: Id,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Since {
    /// By default, the version's `parent`.
    #[param(value_type = Option<String>)]
    from: Option<Id>,
}

/// List the versions, the newest first
///
/// It works in any state, and starts nothing.
#[utoipa::path(get, path = "/projects/{project}/versions",
    responses((status = 200, body = Page<Version>)))]
async fn list_versions(Named(project): Named) -> Answer<Json<Page<Version>>> {
    Ok(Json(project.sandbox.versions().await?.into()))
}

/// Save the code as a version
///
/// If no file has changed since the current version, the answer is that one.
#[utoipa::path(post, path = "/projects/{project}/versions", request_body = NewVersion,
    responses((status = 200, body = Version)))]
async fn save_version(
    Named(project): Named,
    JsonBody(new): JsonBody<NewVersion>,
) -> Answer<Json<Version>> {
    Ok(Json(project.save_version(VersionKind::Manual, &new.label).await?))
}

/// Show what a version changed
///
/// It works in any state, and starts nothing.
#[utoipa::path(get, path = "/projects/{project}/versions/{version}/diff", params(Since),
    responses((status = 200, body = Diff)))]
async fn diff_versions(
    Named(project): Named,
    Path(VersionPath { version }): Path<VersionPath>,
    Query(Since { from }): Query<Since>,
) -> Answer<Json<Diff>> {
    Ok(Json(project.sandbox.diff(from.as_ref(), &version).await?))
}

/// Go back to a version, or forward, after saving the present
#[utoipa::path(post, path = "/projects/{project}/versions/{version}/restore",
    responses((status = 200, body = Restored)))]
async fn restore_version(
    Named(project): Named,
    Path(VersionPath { version }): Path<VersionPath>,
) -> Answer<Json<Restored>> {
    Ok(Json(project.restore_version(&version).await?))
}

/// Remove a version, and free the room that it alone takes
#[utoipa::path(delete, path = "/projects/{project}/versions/{version}", responses((status = 204)))]
async fn remove_version(
    Named(project): Named,
    Path(VersionPath { version }): Path<VersionPath>,
) -> Answer<StatusCode> {
    project.sandbox.remove_version(version).await?;
    Ok(StatusCode::NO_CONTENT)
}

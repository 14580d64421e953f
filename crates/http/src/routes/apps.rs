//! A project's published apps: their settings, their output and their data.

use std::sync::Arc;

use axum::{
    Json,
    body::Body,
    extract::{FromRequestParts, State},
    http::{StatusCode, request::Parts},
    response::Response,
};
use sablon_protocol::{
    Slug,
    api::{App, AppChanges, Page},
};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{
    Binary, Routes,
    archive::attachment,
    services::{LogQuery, log},
};
use crate::{
    Shared,
    extract::{JsonBody, Named, Path, Query, upload},
    problem::{Answer, Problem},
};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_apps))
        .routes(routes!(get_app, change_app, remove_app))
        .routes(routes!(unpublish_app))
        .routes(routes!(read_app_log))
        .routes(routes!(download_app_data, restore_app_data))
        .routes(routes!(forget_builds))
}

#[derive(Deserialize)]
struct Which {
    app: Slug,
}

/// The app that `{project}` and `{app}` in the path name.
pub(super) struct NamedApp(pub(super) Arc<sablon_publish::App>);

impl FromRequestParts<Shared> for NamedApp {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, core: &Shared) -> Answer<Self> {
        let Named(project) = Named::from_request_parts(parts, core).await?;
        let Path(Which { app }) = Path::from_request_parts(parts, core).await?;
        Ok(Self(core.publisher.app(&project, &app)?))
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Confirmation {
    /// The app's name.
    confirm: Option<String>,
}

/// List a project's apps, published or not
#[utoipa::path(get, path = "/projects/{project}/apps", responses((status = 200, body = Page<App>)))]
async fn list_apps(State(core): State<Shared>, Named(project): Named) -> Json<Page<App>> {
    Json(Vec::from_iter(core.publisher.apps(&project).iter().map(|app| app.describe())).into())
}

/// Show an app
#[utoipa::path(get, path = "/projects/{project}/apps/{app}", responses((status = 200, body = App)))]
async fn get_app(NamedApp(app): NamedApp) -> Json<App> {
    Json(app.describe())
}

/// Change an app's variables, size, sleep or plan
///
/// It is made if there is none.
#[utoipa::path(patch, path = "/projects/{project}/apps/{app}", request_body = AppChanges,
    responses((status = 200, body = App)))]
async fn change_app(
    State(core): State<Shared>,
    Named(project): Named,
    Path(which): Path<Which>,
    JsonBody(changes): JsonBody<AppChanges>,
) -> Answer<Json<App>> {
    Ok(Json(core.publisher.change(&project, &which.app, changes).await?.describe()))
}

/// Remove an app, with its address, its releases and its data
#[utoipa::path(delete, path = "/projects/{project}/apps/{app}", params(Confirmation),
    responses((status = 204)))]
async fn remove_app(
    NamedApp(app): NamedApp,
    Query(query): Query<Confirmation>,
) -> Answer<StatusCode> {
    app.require_confirmation(query.confirm.as_deref())?;
    app.remove().await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Stop serving an app. Its address, releases, variables and data stay
#[utoipa::path(post, path = "/projects/{project}/apps/{app}/unpublish",
    responses((status = 200, body = App)))]
async fn unpublish_app(NamedApp(app): NamedApp) -> Answer<Json<App>> {
    app.unpublish().await?;
    Ok(Json(app.describe()))
}

/// Read what the live release has written
#[utoipa::path(get, path = "/projects/{project}/apps/{app}/logs", params(LogQuery),
    responses((status = 200, body = String)))]
async fn read_app_log(NamedApp(app): NamedApp, Query(query): Query<LogQuery>) -> Answer<Response> {
    let (offset, text) = app.output(query.offset, query.follow).await?;
    Ok(log(offset, Body::from_stream(text)))
}

/// Download an app's `/data`
///
/// The app is paused while the zip is written, and its requests wait.
#[utoipa::path(get, path = "/projects/{project}/apps/{app}/data",
    responses((status = 200, body = Binary, content_type = "application/zip")))]
async fn download_app_data(NamedApp(app): NamedApp) -> Answer<Response> {
    let name = format!("{}-data", app.describe().name);
    Ok(attachment(&name, Body::from_stream(app.download_data().await?)))
}

/// Replace an app's `/data` with the files of a zip
///
/// If the live release does not answer with them, nothing changes.
#[utoipa::path(put, path = "/projects/{project}/apps/{app}/data", params(Confirmation),
    request_body(content = Binary, content_type = "application/zip"),
    responses((status = 200, body = App)))]
async fn restore_app_data(
    NamedApp(app): NamedApp,
    Query(query): Query<Confirmation>,
    zip: Body,
) -> Answer<Json<App>> {
    app.require_confirmation(query.confirm.as_deref())?;
    app.restore_data(upload(zip)).await?;
    Ok(Json(app.describe()))
}

/// Remove the caches and the logs of an app's builds
#[utoipa::path(delete, path = "/projects/{project}/apps/{app}/builds", responses((status = 204)))]
async fn forget_builds(NamedApp(app): NamedApp) -> Answer<StatusCode> {
    app.forget_builds().await?;
    Ok(StatusCode::NO_CONTENT)
}

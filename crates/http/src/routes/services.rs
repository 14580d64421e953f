//! Services, their logs, and listening ports.

use axum::{
    Json,
    body::Body,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use sablon_protocol::{
    Slug,
    api::{LOG_OFFSET_HEADER, NewService, Page, Port, Service},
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
        .routes(routes!(list_services))
        .routes(routes!(put_service, remove_service))
        .routes(routes!(start_service))
        .routes(routes!(stop_service))
        .routes(routes!(restart_service))
        .routes(routes!(read_log))
        .routes(routes!(list_ports))
}

#[derive(Deserialize)]
struct Which {
    name: Slug,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct LogQuery {
    /// In bytes from the log's very beginning.
    #[serde(default)]
    pub(super) offset: u64,
    /// Go on sending what the service writes.
    #[serde(default)]
    pub(super) follow: bool,
}

/// List the setup command and the services
#[utoipa::path(get, path = "/projects/{project}/services",
    responses((status = 200, body = Page<Service>)))]
async fn list_services(Named(project): Named) -> Answer<Json<Page<Service>>> {
    Ok(Json(project.sandbox.services().await?.into()))
}

/// Declare a service, and start it
#[utoipa::path(put, path = "/projects/{project}/services/{name}", request_body = NewService,
    responses((status = 200, body = Service)))]
async fn put_service(
    Named(project): Named,
    Path(which): Path<Which>,
    JsonBody(new): JsonBody<NewService>,
) -> Answer<Json<Service>> {
    Ok(Json(project.sandbox.put_service(which.name, new).await?))
}

/// Stop a service, and forget it
#[utoipa::path(delete, path = "/projects/{project}/services/{name}", responses((status = 204)))]
async fn remove_service(Named(project): Named, Path(which): Path<Which>) -> Answer<StatusCode> {
    project.sandbox.remove_service(which.name).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Start a service
#[utoipa::path(post, path = "/projects/{project}/services/{name}/start",
    responses((status = 200, body = Service)))]
async fn start_service(Named(project): Named, Path(which): Path<Which>) -> Answer<Json<Service>> {
    Ok(Json(project.sandbox.start_service(which.name).await?))
}

/// Stop a service. It stays stopped on the next container
#[utoipa::path(post, path = "/projects/{project}/services/{name}/stop",
    responses((status = 200, body = Service)))]
async fn stop_service(Named(project): Named, Path(which): Path<Which>) -> Answer<Json<Service>> {
    Ok(Json(project.sandbox.stop_service(which.name).await?))
}

/// Restart a service
#[utoipa::path(post, path = "/projects/{project}/services/{name}/restart",
    responses((status = 200, body = Service)))]
async fn restart_service(Named(project): Named, Path(which): Path<Which>) -> Answer<Json<Service>> {
    Ok(Json(project.sandbox.restart_service(which.name).await?))
}

/// Read a service's log, in any state. `setup` is the setup command's
#[utoipa::path(get, path = "/projects/{project}/services/{name}/logs", params(LogQuery),
    responses((status = 200, body = String, headers(("X-Sablon-Log-Offset" = u64,
        description = "The offset of the first byte: past the one asked for if those are gone")))))]
async fn read_log(
    Named(project): Named,
    Path(which): Path<Which>,
    Query(query): Query<LogQuery>,
) -> Answer<Response> {
    let (offset, text) = project.sandbox.log(which.name, query.offset, query.follow).await?;
    Ok(log(offset, Body::from_stream(text)))
}

pub(super) fn log(offset: u64, text: Body) -> Response {
    let plain = [
        (header::CONTENT_TYPE, "text/plain; charset=utf-8"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    (plain, [(LOG_OFFSET_HEADER, offset)], text).into_response()
}

/// List the ports that something listens on
#[utoipa::path(get, path = "/projects/{project}/ports", responses((status = 200, body = Page<Port>)))]
async fn list_ports(Named(project): Named) -> Answer<Json<Page<Port>>> {
    Ok(Json(project.sandbox.ports().await?.into()))
}

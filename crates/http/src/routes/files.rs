//! The workspace's files.

use axum::{
    Json,
    body::Body,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
};
use futures::StreamExt;
use sablon_protocol::api::{Change, Entry, Listing, Matches, Move, Search};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{Binary, Routes, event, event_stream};
use crate::{
    extract::{JsonBody, Named, Path, Query, text_header, upload},
    problem::Answer,
};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(read_file, write_file, remove_file))
        .routes(routes!(list_folder))
        .routes(routes!(move_file))
        .routes(routes!(search_files))
        .routes(routes!(watch_files))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct At {
    /// Relative to `/workspace`.
    #[serde(default)]
    path: String,
}

/// Read a file
#[utoipa::path(get, path = "/projects/{project}/files/{*path}",
    responses((status = 200, body = Binary, content_type = "application/octet-stream")))]
async fn read_file(Named(project): Named, Path(At { path }): Path<At>) -> Answer<Response> {
    let (entry, body) = project.sandbox.read_file(path).await?;
    // A user's HTML must never run as a page of the Studio's origin.
    let inert = [
        (header::CONTENT_TYPE, "application/octet-stream"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    Ok((inert, [(header::CONTENT_LENGTH, entry.size)], Body::from_stream(body)).into_response())
}

/// Write a file, atomically, making its folders
#[utoipa::path(put, path = "/projects/{project}/files/{*path}",
    request_body(content = Binary, content_type = "application/octet-stream"),
    responses((status = 200, body = Entry)))]
async fn write_file(
    Named(project): Named,
    Path(At { path }): Path<At>,
    headers: HeaderMap,
    body: Body,
) -> Answer<Json<Entry>> {
    let size = text_header(&headers, "content-length")?.and_then(|it| it.parse().ok()).unwrap_or(0);
    Ok(Json(project.sandbox.write_file(path, size, upload(body)).await?))
}

/// Remove a file, or a folder with all that it holds
#[utoipa::path(delete, path = "/projects/{project}/files/{*path}", responses((status = 204)))]
async fn remove_file(Named(project): Named, Path(At { path }): Path<At>) -> Answer<StatusCode> {
    project.sandbox.remove_file(path).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List a folder
#[utoipa::path(get, path = "/projects/{project}/folder", params(At),
    responses((status = 200, body = Listing)))]
async fn list_folder(
    Named(project): Named,
    Query(At { path }): Query<At>,
) -> Answer<Json<Listing>> {
    Ok(Json(project.sandbox.list_folder(path).await?))
}

/// Move or rename a file or a folder
#[utoipa::path(post, path = "/projects/{project}/move", request_body = Move,
    responses((status = 204)))]
async fn move_file(Named(project): Named, JsonBody(request): JsonBody<Move>) -> Answer<StatusCode> {
    project.sandbox.move_file(request).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Search the text of files
#[utoipa::path(get, path = "/projects/{project}/search", params(Search),
    responses((status = 200, body = Matches)))]
async fn search_files(
    Named(project): Named,
    Query(search): Query<Search>,
) -> Answer<Json<Matches>> {
    Ok(Json(project.sandbox.search(search).await?))
}

/// Follow the changes under a folder, until the container ends
#[utoipa::path(get, path = "/projects/{project}/changes", params(At),
    responses((status = 200, body = Change, content_type = "text/event-stream")))]
async fn watch_files(Named(project): Named, Query(At { path }): Query<At>) -> Answer<Response> {
    Ok(event_stream(project.sandbox.watch(path).await?.map(|change| event("change", &change))))
}

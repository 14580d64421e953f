//! The workspace's files.

use axum::{
    Json,
    body::Body,
    http::{HeaderMap, HeaderName, StatusCode, header},
    response::{IntoResponse, Response},
};
use futures::StreamExt;
use sablon_protocol::{
    Code, Result,
    api::{Change, Entry, Listing, Matches, Move, Precondition, Search},
};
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

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Manner {
    /// Answer only if the sandbox is running. That wakes nothing, and is not activity.
    #[serde(default)]
    peek: bool,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Paging {
    /// Only the names after this one.
    #[serde(default)]
    after: String,
}

/// Read a file
#[utoipa::path(get, path = "/projects/{project}/files/{*path}", params(Manner),
    responses((status = 200, body = Binary, content_type = "application/octet-stream",
        headers(("ETag" = String, description = "For `If-Match`, when writing the file back")))))]
async fn read_file(
    Named(project): Named,
    Path(At { path }): Path<At>,
    Query(Manner { peek }): Query<Manner>,
) -> Answer<Response> {
    if peek {
        let (entry, body) = project.sandbox.peek_at_file(path).await?;
        return Ok(download(&entry, Body::from_stream(body)));
    }
    let (entry, body) = project.sandbox.read_file(path).await?;
    Ok(download(&entry, Body::from_stream(body)))
}

fn download(entry: &Entry, body: Body) -> Response {
    // A user's HTML must never run as a page of the Studio's origin.
    let inert = [
        (header::CONTENT_TYPE, "application/octet-stream"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    (inert, etag(entry), [(header::CONTENT_LENGTH, entry.size)], body).into_response()
}

/// Write a file, atomically, making its folders
#[utoipa::path(put, path = "/projects/{project}/files/{*path}",
    params(
        ("If-Match" = Option<String>, Header, description = "Only if the file still has this `ETag`"),
        ("If-None-Match" = Option<String>, Header, description = "`*`: only if there is no file yet")),
    request_body(content = Binary, content_type = "application/octet-stream"),
    responses((status = 200, body = Entry)))]
async fn write_file(
    Named(project): Named,
    Path(At { path }): Path<At>,
    headers: HeaderMap,
    body: Body,
) -> Answer<Response> {
    let size = text_header(&headers, "content-length")?.and_then(|it| it.parse().ok()).unwrap_or(0);
    let only_if = precondition(&headers)?;
    let entry = project.sandbox.write_file(path, only_if, size, upload(body)).await?;
    Ok((etag(&entry), Json(entry)).into_response())
}

fn etag(entry: &Entry) -> [(HeaderName, String); 1] {
    [(header::ETAG, format!("\"{}\"", entry.version))]
}

fn precondition(headers: &HeaderMap) -> Result<Precondition> {
    let version = |tag: &str| tag.trim().trim_matches('"').to_owned();
    match (text_header(headers, "if-match")?, text_header(headers, "if-none-match")?) {
        (None, None) => Ok(Precondition::None),
        (None, Some("*")) => Ok(Precondition::Absent),
        (Some("*"), None) => Ok(Precondition::Present),
        (Some(tags), None) => Ok(Precondition::Version(tags.split(',').map(version).collect())),
        (_, Some(_)) => {
            Err(Code::InvalidRequest
                .because("A write takes either `If-Match`, or `If-None-Match: *`."))
        }
    }
}

/// Remove a file, or a folder with all that it holds
#[utoipa::path(delete, path = "/projects/{project}/files/{*path}", responses((status = 204)))]
async fn remove_file(Named(project): Named, Path(At { path }): Path<At>) -> Answer<StatusCode> {
    project.sandbox.remove_file(path).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List a folder
#[utoipa::path(get, path = "/projects/{project}/folder", params(At, Paging, Manner),
    responses((status = 200, body = Listing)))]
async fn list_folder(
    Named(project): Named,
    Query(At { path }): Query<At>,
    Query(Paging { after }): Query<Paging>,
    Query(Manner { peek }): Query<Manner>,
) -> Answer<Json<Listing>> {
    if peek {
        return Ok(Json(project.sandbox.peek_at_folder(path, after).await?));
    }
    Ok(Json(project.sandbox.list_folder(path, after).await?))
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

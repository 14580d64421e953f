//! Every file as one zip, and recovering from a restore that failed.

use axum::{
    Json,
    body::Body,
    http::header,
    response::{IntoResponse, Response},
};
use sablon_protocol::{api::Project, archive::Reading};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{Binary, Routes};
use crate::{
    extract::{Named, Query, upload},
    problem::Answer,
};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(download_archive, supply_archive)).routes(routes!(salvage_archive))
}

/// Download everything, as the archive holds it
///
/// It works in any state, and starts nothing.
#[utoipa::path(get, path = "/projects/{project}/archive",
    responses((status = 200, body = Binary, content_type = "application/zip")))]
async fn download_archive(Named(project): Named) -> Answer<Response> {
    let zip = project.sandbox.download_all().await?;
    Ok(attachment(&project.describe().name, Body::from_stream(zip)))
}

pub(super) fn attachment(name: &str, zip: Body) -> Response {
    attachment_of("zip", "application/zip", name, zip)
}

pub(super) fn attachment_of(extension: &str, media_type: &str, name: &str, body: Body) -> Response {
    let name = percent_encoding::utf8_percent_encode(name, percent_encoding::NON_ALPHANUMERIC);
    let disposition = format!("attachment; filename*=UTF-8''{name}.{extension}");
    let headers = [(header::CONTENT_TYPE, media_type), (header::CONTENT_DISPOSITION, &disposition)];
    (headers, body).into_response()
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Tolerance {
    /// Take what can be read of a zip that is damaged too.
    #[serde(default)]
    salvage: bool,
}

/// After `restore_failed`, start with the files of this zip
#[utoipa::path(put, path = "/projects/{project}/archive", params(Tolerance),
    request_body(content = Binary, content_type = "application/zip"),
    responses((status = 200, body = Project)))]
async fn supply_archive(
    Named(project): Named,
    Query(tolerance): Query<Tolerance>,
    zip: Body,
) -> Answer<Json<Project>> {
    let reading = if tolerance.salvage { Reading::Salvage } else { Reading::Whole };
    Ok(Json(project.describe_with(&*project.sandbox.supply(upload(zip), reading).await?)))
}

/// After `restore_failed`, start with whatever can be read of the archive
///
/// `archive.lost` then lists the rest.
#[utoipa::path(post, path = "/projects/{project}/archive/salvage",
    responses((status = 200, body = Project)))]
async fn salvage_archive(Named(project): Named) -> Answer<Json<Project>> {
    Ok(Json(project.describe_with(&*project.sandbox.salvage().await?)))
}

//! The code as a zip.

use axum::{Json, body::Body, response::Response};
use sablon_protocol::api::CodeSummary;
use utoipa_axum::routes;

use super::{Binary, Routes, archive::attachment};
use crate::{extract::Named, problem::Answer};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(download_code)).routes(routes!(summarise_code))
}

/// Download the code: exactly the files that a publish would take
///
/// Entries are relative to the workspace. It works in any state, and starts nothing.
#[utoipa::path(get, path = "/projects/{project}/download",
    responses((status = 200, body = Binary, content_type = "application/zip")))]
async fn download_code(Named(project): Named) -> Answer<Response> {
    let zip = project.sandbox.download_code().await?;
    Ok(attachment(&format!("{}-code", project.describe().name), Body::from_stream(zip)))
}

/// Show what a download holds, and what it leaves out
#[utoipa::path(get, path = "/projects/{project}/download/summary",
    responses((status = 200, body = CodeSummary)))]
async fn summarise_code(Named(project): Named) -> Answer<Json<CodeSummary>> {
    Ok(Json(project.sandbox.summarise_code().await?))
}

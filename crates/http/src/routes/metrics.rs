//! Figures for Prometheus.

use axum::{extract::State, http::header::CONTENT_TYPE, response::IntoResponse};
use utoipa_axum::routes;

use super::Routes;
use crate::{Shared, problem::Answer};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(get_server_metrics))
}

/// Get the machine's metrics, for Prometheus
#[utoipa::path(get, path = "/admin/metrics",
    responses((status = 200, body = String, content_type = "application/openmetrics-text")))]
async fn get_server_metrics(State(core): State<Shared>) -> Answer<impl IntoResponse> {
    let text = sablon_metrics::render(&core.sandboxes.figures().await?);
    Ok(([(CONTENT_TYPE, sablon_metrics::CONTENT_TYPE)], text))
}

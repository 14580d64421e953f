//! What projects have used, and what a sandbox uses now.

use axum::{
    Extension, Json,
    extract::State,
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
};
use sablon_accounts::Caller;
use sablon_protocol::{
    OrInternal,
    api::{Metrics, Usage, UsageQuery},
};
use utoipa_axum::routes;

use super::Routes;
use crate::{
    Shared,
    extract::{Named, Query, accepts},
    problem::Answer,
};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_usage))
        .routes(routes!(get_project_usage))
        .routes(routes!(get_metrics))
}

/// Show the usage of all projects, removed ones included
///
/// With `Accept: text/csv` it comes as a table.
#[utoipa::path(get, path = "/usage", params(UsageQuery),
    responses((status = 200, content((Usage = "application/json"), (String = "text/csv")))))]
async fn get_usage(
    State(core): State<Shared>,
    Extension(caller): Extension<Caller>,
    Query(query): Query<UsageQuery>,
    headers: HeaderMap,
) -> Answer<Response> {
    present(core.projects.usage(&caller, None, query).await?, &headers)
}

/// Show one project's usage
///
/// With `Accept: text/csv` it comes as a table.
#[utoipa::path(get, path = "/projects/{project}/usage", params(UsageQuery),
    responses((status = 200, content((Usage = "application/json"), (String = "text/csv")))))]
async fn get_project_usage(
    State(core): State<Shared>,
    Extension(caller): Extension<Caller>,
    Named(project): Named,
    Query(query): Query<UsageQuery>,
    headers: HeaderMap,
) -> Answer<Response> {
    present(core.projects.usage(&caller, Some(&project), query).await?, &headers)
}

/// Show a sandbox's use of processors, memory and disk
#[utoipa::path(get, path = "/projects/{project}/metrics", responses((status = 200, body = Metrics)))]
async fn get_metrics(Named(project): Named) -> Answer<Json<Metrics>> {
    Ok(Json(project.sandbox.metrics().await?))
}

fn present(usage: Usage, headers: &HeaderMap) -> Answer<Response> {
    if !accepts(headers, "text/csv") {
        return Ok(Json(usage).into_response());
    }
    let table = table(&usage).or_internal("writing CSV")?;
    Ok(([(header::CONTENT_TYPE, "text/csv; charset=utf-8")], table).into_response())
}

fn table(usage: &Usage) -> csv::Result<Vec<u8>> {
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record([
        "key",
        "name",
        "running_ms",
        "cpu_hours",
        "memory_gb_hours",
        "cost",
        "currency",
        "purpose",
        "input_tokens",
        "cached_tokens",
        "output_tokens",
    ])?;
    for line in &usage.items {
        let (amount, decimal) = (line.amount, |number: f64| format!("{number:.6}"));
        table.write_record([
            as_text(&line.key),
            as_text(&line.name),
            amount.running_ms.to_string(),
            decimal(amount.cpu_hours),
            decimal(amount.memory_gb_hours),
            amount.cost.map(decimal).unwrap_or_default(),
            as_text(usage.currency.as_deref().unwrap_or_default()),
            line.purpose.to_string(),
            amount.tokens.input.to_string(),
            amount.tokens.cached.to_string(),
            amount.tokens.output.to_string(),
        ])?;
    }
    Ok(table.into_inner().map_err(csv::IntoInnerError::into_error)?)
}

/// A spreadsheet runs a cell that begins like a formula. Where its separator is a semicolon, a
/// cell begins after each of those too.
fn as_text(cell: &str) -> String {
    let defuse =
        |part: &str| match part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']) {
            true => format!("'{part}"),
            false => part.to_owned(),
        };
    cell.split(';').map(defuse).collect::<Vec<_>>().join(";")
}

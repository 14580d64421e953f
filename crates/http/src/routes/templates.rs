//! Named images and snapshots.

use axum::{Extension, Json, extract::State, http::StatusCode};
use sablon_accounts::Caller;
use sablon_protocol::api::{NewTemplate, Page, Template};
use utoipa_axum::routes;

use super::Routes;
use crate::{
    Shared,
    extract::{JsonBody, Path},
    problem::Answer,
};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(add_template, list_templates)).routes(routes!(remove_template))
}

/// Register an image, or a snapshot of a project, for projects to begin from
#[utoipa::path(post, path = "/templates", request_body = NewTemplate,
    responses((status = 201, body = Template)))]
async fn add_template(
    State(core): State<Shared>,
    Extension(caller): Extension<Caller>,
    JsonBody(new): JsonBody<NewTemplate>,
) -> Answer<(StatusCode, Json<Template>)> {
    Ok((StatusCode::CREATED, Json(core.projects.add_template(&caller, new).await?)))
}

/// List the templates, the newest first
#[utoipa::path(get, path = "/templates", responses((status = 200, body = Page<Template>)))]
async fn list_templates(
    State(core): State<Shared>,
    Extension(caller): Extension<Caller>,
) -> Answer<Json<Page<Template>>> {
    Ok(Json(core.projects.templates(&caller).await?.into()))
}

/// Remove a template, and leave the projects that were made from it
#[utoipa::path(delete, path = "/templates/{name}", responses((status = 204)))]
async fn remove_template(
    State(core): State<Shared>,
    Extension(caller): Extension<Caller>,
    Path(name): Path<String>,
) -> Answer<StatusCode> {
    core.projects.remove_template(&caller, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}

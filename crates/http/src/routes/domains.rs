//! A published app's own domains.

use axum::{Json, http::StatusCode};
use sablon_protocol::api::{Domain, Page};
use serde::Deserialize;
use utoipa_axum::routes;

use super::{Routes, apps::NamedApp};
use crate::{extract::Path, problem::Answer};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(list_domains)).routes(routes!(add_domain, remove_domain))
}

#[derive(Deserialize)]
struct Which {
    domain: String,
}

/// List an app's own domains
#[utoipa::path(get, path = "/projects/{project}/apps/{app}/domains",
    responses((status = 200, body = Page<Domain>)))]
async fn list_domains(NamedApp(app): NamedApp) -> Answer<Json<Page<Domain>>> {
    Ok(Json(app.domains().await?.into()))
}

/// Give an app a domain, or check one again
///
/// It looks for the DNS records now, and then each minute for two days. If it finds one, it waits
/// up to 25 seconds for the certificate.
#[utoipa::path(put, path = "/projects/{project}/apps/{app}/domains/{domain}",
    responses((status = 200, body = Domain)))]
async fn add_domain(NamedApp(app): NamedApp, Path(which): Path<Which>) -> Answer<Json<Domain>> {
    Ok(Json(app.add_domain(&which.domain).await?))
}

/// Stop serving an app at a domain
#[utoipa::path(delete, path = "/projects/{project}/apps/{app}/domains/{domain}",
    responses((status = 204)))]
async fn remove_domain(NamedApp(app): NamedApp, Path(which): Path<Which>) -> Answer<StatusCode> {
    app.remove_domain(&which.domain).await?;
    Ok(StatusCode::NO_CONTENT)
}

//! Webhooks.

use axum::{Extension, Json, extract::State, http::StatusCode};
use sablon_accounts::Caller;
use sablon_protocol::{
    Id,
    api::{Delivery, NewWebhook, Page, Webhook},
};
use utoipa_axum::routes;

use super::{Made, Routes, made};
use crate::{
    Shared,
    extract::{JsonBody, Path},
    problem::Answer,
};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(create_webhook, list_webhooks))
        .routes(routes!(remove_webhook))
        .routes(routes!(list_deliveries))
}

/// Add a webhook, whose secret is shown this once
///
/// It receives each `WebhookEvent` as a POST, signed as Standard Webhooks says.
#[utoipa::path(post, path = "/webhooks", request_body = NewWebhook,
    responses((status = 201, body = Webhook)))]
async fn create_webhook(
    State(core): State<Shared>,
    Extension(caller): Extension<Caller>,
    JsonBody(new): JsonBody<NewWebhook>,
) -> Made<Webhook> {
    let webhook = core.webhooks.add(&caller, new).await?;
    made(webhook.id.to_string(), webhook)
}

/// List the webhooks
#[utoipa::path(get, path = "/webhooks", responses((status = 200, body = Page<Webhook>)))]
async fn list_webhooks(
    State(core): State<Shared>,
    Extension(caller): Extension<Caller>,
) -> Answer<Json<Page<Webhook>>> {
    Ok(Json(core.webhooks.list(&caller).await?.into()))
}

/// Remove a webhook, with the events that wait for it
#[utoipa::path(delete, path = "/webhooks/{id}", responses((status = 204)))]
async fn remove_webhook(
    State(core): State<Shared>,
    Extension(caller): Extension<Caller>,
    Path(id): Path<Id>,
) -> Answer<StatusCode> {
    core.webhooks.remove(&caller, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List what has become of a webhook's latest hundred events
#[utoipa::path(get, path = "/webhooks/{id}/deliveries", responses((status = 200, body = Page<Delivery>)))]
async fn list_deliveries(
    State(core): State<Shared>,
    Extension(caller): Extension<Caller>,
    Path(id): Path<Id>,
) -> Answer<Json<Page<Delivery>>> {
    Ok(Json(core.webhooks.deliveries(&caller, &id).await?.into()))
}

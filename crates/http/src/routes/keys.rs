//! Tokens for programs.

use axum::{Extension, Json, extract::State, http::StatusCode};
use sablon_accounts::Caller;
use sablon_protocol::{
    Id,
    api::{Key, NewKey, Page},
};
use utoipa_axum::routes;

use super::{Made, Routes, made};
use crate::{
    Shared,
    extract::{JsonBody, Path},
    problem::Answer,
};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(create_token, list_tokens)).routes(routes!(revoke_token))
}

/// Make a token, which is shown this once
#[utoipa::path(post, path = "/tokens", request_body = NewKey, responses((status = 201, body = Key)))]
async fn create_token(
    State(core): State<Shared>,
    Extension(caller): Extension<Caller>,
    JsonBody(new): JsonBody<NewKey>,
) -> Made<Key> {
    let key = core.accounts.add_key(&caller, new).await?;
    made(format!("{} ({}) as {}", key.name, key.id, key.role), key)
}

/// List the tokens: the team's for an owner, and your own otherwise
#[utoipa::path(get, path = "/tokens", responses((status = 200, body = Page<Key>)))]
async fn list_tokens(
    State(core): State<Shared>,
    Extension(caller): Extension<Caller>,
) -> Answer<Json<Page<Key>>> {
    Ok(Json(core.accounts.keys(&caller).await?.into()))
}

/// Revoke a token, and those that it made
#[utoipa::path(delete, path = "/tokens/{id}", responses((status = 204)))]
async fn revoke_token(
    State(core): State<Shared>,
    Extension(caller): Extension<Caller>,
    Path(id): Path<Id>,
) -> Answer<StatusCode> {
    core.accounts.revoke_key(&caller, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}

//! Tokens that each open one door.

use axum::{Extension, Json, extract::State, http::StatusCode};
use sablon_accounts::Caller;
use sablon_protocol::{
    Id,
    api::{Key, NewKey, Page},
};
use utoipa_axum::routes;

use super::Routes;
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
) -> Answer<(StatusCode, Json<Key>)> {
    Ok((StatusCode::CREATED, Json(core.accounts.add_key(&caller, new).await?)))
}

/// List the tokens
#[utoipa::path(get, path = "/tokens", responses((status = 200, body = Page<Key>)))]
async fn list_tokens(
    State(core): State<Shared>,
    Extension(caller): Extension<Caller>,
) -> Answer<Json<Page<Key>>> {
    Ok(Json(core.accounts.keys(&caller).await?.into()))
}

/// Revoke a token
#[utoipa::path(delete, path = "/tokens/{id}", responses((status = 204)))]
async fn revoke_token(
    State(core): State<Shared>,
    Extension(caller): Extension<Caller>,
    Path(id): Path<Id>,
) -> Answer<StatusCode> {
    core.accounts.revoke_key(&caller, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}

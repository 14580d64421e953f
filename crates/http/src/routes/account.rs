//! The caller's own account.

use axum::{Extension, Json, extract::State, http::HeaderMap};
use sablon_accounts::{Identity, Whereabouts};
use sablon_protocol::api::{AccountChanges, InvitationCode, Me, Membership, SignInLink, User};
use utoipa_axum::routes;

use super::Routes;
use crate::{
    Shared,
    extract::{JsonBody, Query},
    gate::team_named,
    problem::Answer,
};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_me, change_account))
        .routes(routes!(join_team))
        .routes(routes!(create_sign_in_link))
}

#[derive(serde::Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
struct Looking {
    /// For a session: the id of a project, whose team is meant.
    project: Option<String>,
}

/// Show who is calling, in which team, and with which role
#[utoipa::path(get, path = "/me", params(Looking), responses((status = 200, body = Me)))]
async fn get_me(
    State(core): State<Shared>,
    Extension(who): Extension<Identity>,
    Query(Looking { project }): Query<Looking>,
    headers: HeaderMap,
) -> Answer<Json<Me>> {
    let team = team_named(&headers)?;
    let at = Whereabouts { team: team.as_deref(), project: project.as_deref() };
    Ok(Json(core.accounts.me(&who, at).await?))
}

/// Change your name, email address or password
#[utoipa::path(patch, path = "/me", request_body = AccountChanges,
    responses((status = 200, body = User)))]
async fn change_account(
    State(core): State<Shared>,
    Extension(who): Extension<Identity>,
    JsonBody(changes): JsonBody<AccountChanges>,
) -> Answer<Json<User>> {
    Ok(Json(core.accounts.change_account(&who, changes).await?))
}

/// Join a team that has invited you
#[utoipa::path(post, path = "/me/teams", request_body = InvitationCode,
    responses((status = 200, body = Membership)))]
async fn join_team(
    State(core): State<Shared>,
    Extension(who): Extension<Identity>,
    JsonBody(InvitationCode { code }): JsonBody<InvitationCode>,
) -> Answer<Json<Membership>> {
    Ok(Json(core.accounts.join(&who, &code).await?))
}

/// Get a link that signs a browser in, once
#[utoipa::path(post, path = "/sign-in-links", responses((status = 200, body = SignInLink)))]
async fn create_sign_in_link(
    State(core): State<Shared>,
    Extension(who): Extension<Identity>,
) -> Answer<Json<SignInLink>> {
    Ok(Json(core.accounts.sign_in_link(&who).await?))
}

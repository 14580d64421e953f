//! The only routes that are open to anyone.

use std::time::Duration;

use axum::{
    Json, Router,
    extract::State,
    http::{HeaderMap, Method, StatusCode, header},
    response::{AppendHeaders, IntoResponse, Redirect, Response},
    routing::{get, post},
};
use sablon_accounts::{OidcReturn, OidcSettings, SIGN_IN_PATH};
use sablon_protocol::api::{
    InvitationCode, InvitationView, NewAccount, OidcRedirect, OidcStart, PasswordSignIn,
    SignInMethods,
};
use sablon_protocol::{Code, Error};
use serde::Deserialize;
use utoipa_axum::routes;

use super::Routes;
use crate::{
    Shared,
    auth::{Peer, SESSION_COOKIE, require_no_other_page, session, session_cookie},
    extract::{JsonBody, Query},
    problem::Answer,
};

const TICKET_COOKIE: &str = "oidc";
const TICKET_LIFETIME: Duration = Duration::from_mins(15);

pub(crate) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_sign_in_methods))
        .routes(routes!(sign_in_by_password))
        .routes(routes!(begin_oidc))
        .routes(routes!(read_invitation))
        .routes(routes!(sign_up))
}

/// Those that a browser is sent to, outside the API.
pub(crate) fn pages() -> Router<Shared> {
    Router::new()
        .route(SIGN_IN_PATH, get(sign_in_by_link))
        .route(OidcSettings::RETURN_PATH, get(finish_oidc))
        .route("/sign-out", post(sign_out))
}

/// Show how people can sign in, besides passwords and links
#[utoipa::path(get, path = "/sign-in", security(()), responses((status = 200, body = SignInMethods)))]
async fn list_sign_in_methods(State(core): State<Shared>) -> Json<SignInMethods> {
    Json(core.accounts.sign_in_methods())
}

/// Sign a browser in with a password
#[utoipa::path(post, path = "/sign-in/password", security(()), request_body = PasswordSignIn,
    responses((status = 204)))]
async fn sign_in_by_password(
    State(core): State<Shared>,
    Peer(from): Peer,
    headers: HeaderMap,
    JsonBody(given): JsonBody<PasswordSignIn>,
) -> Answer<impl IntoResponse> {
    require_no_other_page(&core, &headers)?;
    let session = core.accounts.sign_in_by_password(given, from).await?;
    Ok((StatusCode::NO_CONTENT, session_cookie(&core, Some(&session))))
}

/// Begin to sign a browser in through the OpenID Connect provider
///
/// In one that is signed in already, it connects the provider to that account. The browser comes
/// back to `/`, with `?sign_in_failed=CODE` if it failed.
#[utoipa::path(post, path = "/sign-in/oidc", security(()), request_body = OidcStart,
    responses((status = 200, body = OidcRedirect)))]
async fn begin_oidc(
    State(core): State<Shared>,
    Peer(from): Peer,
    headers: HeaderMap,
    JsonBody(OidcStart { invitation }): JsonBody<OidcStart>,
) -> Answer<impl IntoResponse> {
    require_no_other_page(&core, &headers)?;
    let session = session(&core, &Method::POST, &headers).ok();
    let (url, ticket) =
        core.accounts.begin_oidc(invitation.as_deref(), session.as_deref(), from).await?;
    let cookie = core.site.set_cookie(TICKET_COOKIE, &ticket, TICKET_LIFETIME);
    Ok(([(header::SET_COOKIE, cookie)], Json(OidcRedirect { url })))
}

/// Show what an invitation's link is for
#[utoipa::path(post, path = "/sign-in/invitation", security(()), request_body = InvitationCode,
    responses((status = 200, body = InvitationView)))]
async fn read_invitation(
    State(core): State<Shared>,
    Peer(from): Peer,
    JsonBody(InvitationCode { code }): JsonBody<InvitationCode>,
) -> Answer<Json<InvitationView>> {
    Ok(Json(core.accounts.read_invitation(&code, from).await?))
}

/// Make an account with an invitation, and sign a browser in to it
#[utoipa::path(post, path = "/sign-in/new-account", security(()), request_body = NewAccount,
    responses((status = 204)))]
async fn sign_up(
    State(core): State<Shared>,
    Peer(from): Peer,
    headers: HeaderMap,
    JsonBody(new): JsonBody<NewAccount>,
) -> Answer<impl IntoResponse> {
    require_no_other_page(&core, &headers)?;
    let session = core.accounts.sign_up(new, from).await?;
    Ok((StatusCode::NO_CONTENT, session_cookie(&core, Some(&session))))
}

#[derive(Deserialize)]
struct Link {
    code: String,
}

async fn sign_in_by_link(
    State(core): State<Shared>,
    Peer(from): Peer,
    Query(link): Query<Link>,
    headers: HeaderMap,
) -> Response {
    // As a page's image or frame, it would sign a browser in with nobody seeing it.
    let is_hidden = headers.get("sec-fetch-dest").is_some_and(|purpose| purpose != "document");
    if is_hidden {
        return StatusCode::FORBIDDEN.into_response();
    }
    let present = core.site.cookie(&headers, SESSION_COOKIE);
    match core.accounts.sign_in_by_link(&link.code, present.as_deref(), from).await {
        Ok(session) => (session_cookie(&core, Some(&session)), Redirect::to("/")).into_response(),
        Err(error) if error.code == Code::Conflict => Redirect::to(&failed(&error)).into_response(),
        // At this address, the Studio says in the reader's language that the link is spent.
        Err(_) => (StatusCode::UNAUTHORIZED, sablon_studio::page(&headers)).into_response(),
    }
}

/// The Studio's page that says why.
fn failed(error: &Error) -> String {
    format!("/?sign_in_failed={}", error.code)
}

async fn finish_oidc(
    State(core): State<Shared>,
    Peer(from): Peer,
    Query(back): Query<OidcReturn>,
    headers: HeaderMap,
) -> Response {
    let ticket = core.site.cookie(&headers, TICKET_COOKIE).unwrap_or_default();
    let present = session(&core, &Method::GET, &headers).ok();
    let mut cookies =
        vec![(header::SET_COOKIE, core.site.set_cookie(TICKET_COOKIE, "", Duration::ZERO))];
    let to = match core.accounts.finish_oidc(back, &ticket, present.as_deref(), from).await {
        Ok(new) => {
            cookies.extend(new.iter().flat_map(|new| session_cookie(&core, Some(new))));
            "/".into()
        }
        Err(error) => failed(&error),
    };
    (AppendHeaders(cookies), Redirect::to(&to)).into_response()
}

async fn sign_out(State(core): State<Shared>, headers: HeaderMap) -> Answer<impl IntoResponse> {
    core.accounts.sign_out(&session(&core, &Method::POST, &headers)?).await?;
    Ok((StatusCode::NO_CONTENT, session_cookie(&core, None)))
}

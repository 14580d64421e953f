//! Who is calling: a bearer token, or a browser's session.

use std::time::Duration;

use axum::{
    extract::{Request, State},
    http::{HeaderMap, Method, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Redirect, Response},
};
use sablon_accounts::{Caller, SESSION_LIFETIME};
use sablon_protocol::{Code, Error, Result, api::SignInLink};
use serde::Deserialize;

use crate::{
    Core, Shared,
    extract::{Query, text_header},
    problem::Answer,
};

pub(crate) const SIGN_IN_PATH: &str = "/sign-in";
const SESSION_COOKIE: &str = "session";

pub(crate) async fn require_caller(
    State(core): State<Shared>,
    mut request: Request,
    next: Next,
) -> Answer<Response> {
    let caller = identify(&core, request.method(), request.headers()).await?;
    request.extensions_mut().insert(caller);
    Ok(next.run(request).await)
}

async fn identify(core: &Core, method: &Method, headers: &HeaderMap) -> Result<Caller> {
    if let Some(authorization) = text_header(headers, "authorization")? {
        return match authorization.split_once(' ') {
            Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => {
                core.accounts.by_token(token.trim())
            }
            _ => Err(no_token()),
        };
    }
    core.accounts.by_session(&session(core, method, headers)?).await
}

fn session(core: &Core, method: &Method, headers: &HeaderMap) -> Result<String> {
    let session = core.site.cookie(headers, SESSION_COOKIE).ok_or_else(no_token)?;
    // Previews share the Studio's site, so browsers send them this cookie's requests too.
    if !core.site.is_from(&core.site.studio_origin(), method, headers) {
        return Err(Code::Forbidden.because("A session is good only from the Studio's own pages."));
    }
    Ok(session)
}

fn no_token() -> Error {
    Code::Unauthorized.because("Send `Authorization: Bearer TOKEN`.")
}

pub async fn sign_in_link(core: &Core, caller: &Caller) -> Result<SignInLink> {
    let code = core.accounts.sign_in_code(caller).await?;
    let link = format!("{}{SIGN_IN_PATH}?code={}", core.site.studio_origin(), code.value);
    Ok(SignInLink { link, expires_at: code.expires_at })
}

#[derive(Deserialize)]
pub(crate) struct SignIn {
    code: String,
}

pub(crate) async fn sign_in(
    State(core): State<Shared>,
    Query(link): Query<SignIn>,
    headers: HeaderMap,
) -> Response {
    match core.accounts.sign_in(&link.code).await {
        Ok(session) => {
            let cookie = core.site.set_cookie(SESSION_COOKIE, &session.value, SESSION_LIFETIME);
            ([(header::SET_COOKIE, cookie)], Redirect::to("/")).into_response()
        }
        // At this address, the Studio says in the reader's language that the link is spent.
        Err(_) => (StatusCode::UNAUTHORIZED, sablon_studio::page(&headers)).into_response(),
    }
}

pub(crate) async fn sign_out(State(core): State<Shared>, headers: HeaderMap) -> Answer<Response> {
    core.accounts.sign_out(&session(&core, &Method::POST, &headers)?).await?;
    let cookie = core.site.set_cookie(SESSION_COOKIE, "", Duration::ZERO);
    Ok((StatusCode::NO_CONTENT, [(header::SET_COOKIE, cookie)]).into_response())
}

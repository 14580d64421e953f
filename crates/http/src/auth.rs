//! Who is calling: a bearer token, or a browser's session.

use std::{
    net::{IpAddr, SocketAddr},
    time::Duration,
};

use axum::{
    extract::{ConnectInfo, FromRequestParts, Request},
    http::{Extensions, HeaderMap, HeaderName, HeaderValue, Method, header, request::Parts},
};
use sablon_accounts::{Identity, SESSION_LIFETIME};
use sablon_protocol::{Code, Error, OrInternal, Result, api::KeyKind};

use crate::{Core, Shared, extract::text_header, problem::Problem};

pub(crate) const SESSION_COOKIE: &str = "session";

/// Where a request comes from, behind any proxy that is trusted.
pub(crate) struct Peer(pub(crate) IpAddr);

impl Peer {
    fn of(core: &Core, request: &Extensions, headers: &HeaderMap) -> Result<Self> {
        let peer =
            request.get::<ConnectInfo<SocketAddr>>().ok_or("no peer").or_internal("routing")?;
        Ok(Self(core.site.client_address(headers, peer.ip())))
    }
}

impl FromRequestParts<Shared> for Peer {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, core: &Shared) -> Result<Self, Problem> {
        Ok(Self::of(core, &parts.extensions, &parts.headers)?)
    }
}

pub(crate) async fn identify(
    core: &Core,
    doors: &[KeyKind],
    request: &mut Request,
) -> Result<Identity> {
    let Peer(from) = Peer::of(core, request.extensions(), request.headers())?;
    let (method, headers) = (request.method(), request.headers());
    if let Some(authorization) = text_header(headers, "authorization")? {
        return match authorization.split_once(' ') {
            Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => {
                core.accounts.by_token(token.trim(), doors, from).await
            }
            _ => Err(no_token()),
        };
    }
    core.accounts.by_session(&session(core, method, headers)?, from).await
}

pub(crate) fn session(core: &Core, method: &Method, headers: &HeaderMap) -> Result<String> {
    let session = core.site.cookie(headers, SESSION_COOKIE).ok_or_else(no_token)?;
    // Previews share the Studio's site, so browsers send them this cookie's requests too.
    if !core.site.is_from(&core.site.studio_origin(), method, headers) {
        return Err(Code::Forbidden.because("A session is good only from the Studio's own pages."));
    }
    Ok(session)
}

/// Another page could otherwise sign a browser in to an account of its own choosing.
pub(crate) fn require_no_other_page(core: &Core, headers: &HeaderMap) -> Result<()> {
    let is_a_program = !headers.contains_key(header::ORIGIN);
    (is_a_program || core.site.is_from(&core.site.studio_origin(), &Method::POST, headers))
        .then_some(())
        .ok_or_else(|| Code::Forbidden.because("Sign in from the Studio's own pages."))
}

/// With no session, it makes the browser forget the one that it has.
pub(crate) fn session_cookie(core: &Core, session: Option<&str>) -> [(HeaderName, HeaderValue); 1] {
    let lifetime = session.map_or(Duration::ZERO, |_| SESSION_LIFETIME);
    [(
        header::SET_COOKIE,
        core.site.set_cookie(SESSION_COOKIE, session.unwrap_or_default(), lifetime),
    )]
}

fn no_token() -> Error {
    Code::Unauthorized.because("Send `Authorization: Bearer TOKEN`.")
}

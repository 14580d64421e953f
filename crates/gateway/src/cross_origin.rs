//! What other origins' pages may ask of the API, the Studio and MCP: nothing, unless the operator
//! lists them, and then only what a token allows.

use std::time::Duration;

use axum::{
    extract::{Request, State},
    middleware::Next,
    response::Response,
};
use http::{HeaderMap, HeaderValue, StatusCode, header};
use sablon_protocol::Code;
use tower::{Layer, ServiceExt};
use tower_http::cors::{AllowHeaders, CorsLayer};

use crate::{
    Site,
    headers::{edit, host, split, text},
    replies::refusal,
};

/// A page cannot put a header on a WebSocket. It asks for this subprotocol, and then for its token.
const TOKEN_PROTOCOL: &str = "sablon.token";
const PREFLIGHT_LIFETIME: Duration = Duration::from_mins(10);

pub(crate) async fn guard(State(site): State<Site>, mut request: Request, next: Next) -> Response {
    let is_api = request.uri().path().starts_with("/api/") || request.uri().path() == "/mcp";
    let had_token = request.headers().contains_key(header::AUTHORIZATION);
    let has_socket_token = take_socket_token(request.headers_mut());
    let sender =
        text(request.headers(), "origin").filter(|it| !is_own(&site, it, request.headers()));

    let mut response = match sender.map(|sender| is_api && site.allows_origin(sender)) {
        None => next.run(request).await,
        Some(true) => with_tokens_only(request, next).await,
        // No page could have sent that header without leave, so it is a program's.
        Some(false) if had_token => next.run(request).await,
        Some(false) => refusal(
            Code::Forbidden.because(
                "Only the Studio's own pages may ask this, and those of the origins in the setting \
                 `allowed_origins`.",
            ),
            None,
        ),
    };
    if has_socket_token && response.status() == StatusCode::SWITCHING_PROTOCOLS {
        // A browser hangs up unless one of its subprotocols is chosen.
        let chosen = response.headers_mut().entry(header::SEC_WEBSOCKET_PROTOCOL);
        chosen.or_insert(HeaderValue::from_static(TOKEN_PROTOCOL));
    }
    if is_api {
        // Whatever a user has written, opened at the Studio's origin, is inert.
        let inert = HeaderValue::from_static("sandbox; default-src 'none'");
        let headers = response.headers_mut();
        headers.entry(header::CONTENT_SECURITY_POLICY).or_insert(inert);
        headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    }
    response
}

fn is_own(site: &Site, sender: &str, headers: &HeaderMap) -> bool {
    let host = host(headers);
    sender == site.studio_origin()
        || (site.is_bare(&host) && sender.split_once("://").is_some_and(|(_, it)| it == host))
        // A page that sends no referrers posts its own forms with a null origin.
        || (sender == "null" && text(headers, "sec-fetch-site") == Some("same-origin"))
}

async fn with_tokens_only(mut request: Request, next: Next) -> Response {
    request.headers_mut().remove(header::COOKIE);
    let cors = CorsLayer::permissive()
        // A star would not cover `Authorization`.
        .allow_headers(AllowHeaders::mirror_request())
        .allow_origin(tower_http::cors::AllowOrigin::mirror_request())
        .allow_private_network(true)
        .max_age(PREFLIGHT_LIFETIME);
    let Ok(mut response) = cors.layer(next).oneshot(request).await;
    response.headers_mut().remove(header::SET_COOKIE);
    response
}

/// Moves a token from among the subprotocols to `Authorization`, and says whether there was one.
fn take_socket_token(headers: &mut HeaderMap) -> bool {
    let Some(asked) = headers.get(header::SEC_WEBSOCKET_PROTOCOL).cloned() else { return false };
    let mut asked: Vec<_> = split(asked.as_bytes(), b',').collect();
    let Some(at) = asked.windows(2).position(|pair| pair[0] == TOKEN_PROTOCOL.as_bytes()) else {
        return false;
    };
    let Ok(bearer) = [b"Bearer ", asked[at + 1]].concat().try_into() else { return false };
    headers.insert(header::AUTHORIZATION, bearer);
    asked.drain(at..at + 2);
    edit(headers, header::SEC_WEBSOCKET_PROTOCOL, |_| asked.join(&b", "[..]));
    true
}

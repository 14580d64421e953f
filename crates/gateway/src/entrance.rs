//! What every request meets first: its host must be ours, a bare address, or an app's own domain.

use axum::{
    Router,
    extract::{Path, Request, State},
    middleware::{self, Next},
    response::{IntoResponse, Redirect, Response},
    routing::get,
};
use http::{HeaderMap, HeaderValue, StatusCode, Uri, Version, header};
use sablon_protocol::{Code, Error, Result};
use sablon_tls::Certificates;

use crate::{Gateway, headers::host, published, replies::refusal, site::name_in};

impl Gateway {
    pub fn around(self, doors: Router) -> Router {
        doors.layer(middleware::from_fn_with_state(self, enter))
    }

    /// For port 80, where a request is sent on to HTTPS unless it is the authority's check.
    pub fn redirecting(self, certificates: Certificates) -> Router {
        let proof = async move |Path(token): Path<String>| {
            certificates.http_proof(&token).ok_or(StatusCode::NOT_FOUND)
        };
        let redirect = async move |uri: Uri, headers: HeaderMap| {
            let redirect = self.redirect(&host(&headers), &uri).await;
            redirect.unwrap_or_else(|error| refusal(error, None))
        };
        Router::new().route("/.well-known/acme-challenge/{token}", get(proof)).fallback(redirect)
    }

    async fn redirect(&self, host: &str, uri: &Uri) -> Result<Response> {
        let (site, name) = (&self.0.site, name_in(host));
        let origin = if site.is_bare(host) {
            site.studio_origin()
        } else if site.owns(host) || self.0.publisher.at_domain(name).await?.is_some() {
            site.origin_at(name)
        } else {
            return Err(unknown(name));
        };
        let path = uri.path_and_query().map(|it| it.as_str()).filter(|it| it.starts_with('/'));
        Ok(Redirect::permanent(&(origin + path.unwrap_or("/"))).into_response())
    }
}

async fn enter(
    State(Gateway(parts)): State<Gateway>,
    mut request: Request,
    next: Next,
) -> Response {
    if request.version() == Version::HTTP_2 {
        read_as_http1(&mut request);
    }
    let host = host(request.headers());
    if parts.site.owns(&host) {
        let mut response = next.run(request).await;
        if parts.site.insists_on_https() {
            // Each host for itself, since the operator may have others under the domain.
            let for_a_year = HeaderValue::from_static("max-age=31536000");
            response.headers_mut().insert(header::STRICT_TRANSPORT_SECURITY, for_a_year);
        }
        return response;
    }
    if parts.site.is_bare(&host) {
        return next.run(request).await;
    }
    match parts.publisher.at_domain(name_in(&host)).await {
        Ok(Some(app)) => published::answer(&parts, &app, request).await,
        Ok(None) => refusal(unknown(name_in(&host)), None),
        Err(error) => refusal(error, None),
    }
}

/// So that all behind this, apps included, finds the host and the cookies in one line each. One
/// connection may carry several hosts' requests, so nothing goes by the name in the handshake.
fn read_as_http1(request: &mut Request) {
    if let Some(host) = request.uri().authority().and_then(|it| it.as_str().parse().ok()) {
        request.headers_mut().insert(header::HOST, host);
    }
    let crumbs = request.headers().get_all(header::COOKIE).iter().map(HeaderValue::as_bytes);
    let line = crumbs.collect::<Vec<_>>().join(&b"; "[..]);
    if let Some(line) = HeaderValue::try_from(line).ok().filter(|line| !line.is_empty()) {
        request.headers_mut().insert(header::COOKIE, line);
    }
}

fn unknown(name: &str) -> Error {
    Code::Forbidden.because(format!(
        "Sablon does not answer to the name {name:.253}. An app's own domain must be added and \
         verified first, and another name for the API must be in the setting `allowed_hosts`."
    ))
}

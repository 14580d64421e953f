//! A published app: open to anyone, woken by any request, and sent on as it answers. It shares a
//! site with the Studio, so it neither sees our cookies nor sets any beyond its own host.

use std::net::SocketAddr;

use axum::{
    extract::{ConnectInfo, Request},
    response::{Html, Response},
};
use http::{Method, StatusCode};
use sablon_protocol::{Code, Error, OrInternal, Result};
use sablon_publish::App;

use crate::{
    Site,
    from_app::confine_cookies,
    gateway::Parts,
    headers::host,
    page::Language,
    proxy::{begin_hop, end_hop, is_endless},
    replies::{refusal, uncached},
    site::is_navigation,
    to_app::remove_ours,
    waiting::Patience,
};

pub(crate) async fn answer(parts: &Parts, app: &App, request: Request) -> Response {
    let as_page = is_navigation(request.headers()).then(|| Language::of(request.headers()));
    forward(parts, app, request).await.unwrap_or_else(|error| unavailable(error.code, as_page))
}

async fn forward(parts: &Parts, app: &App, mut request: Request) -> Result<Response> {
    if request.method() == Method::CONNECT {
        return Err(Code::NotFound.because(""));
    }
    let client = begin_hop(&mut request);
    introduce_visitor(&mut request, &parts.site)?;
    let mut visit = app.visit().await?;
    let response = parts.proxy.send(&visit.guest, visit.port, Patience::Program, request).await?;
    let response = response.map_err(|_| Code::NothingListening.because(""))?;
    if is_endless(&response, &client) {
        visit.let_release_go();
    }
    let mut response = end_hop(response, client, visit, std::future::pending());
    confine_cookies(response.headers_mut());
    Ok(response)
}

/// Replaces whatever the visitor, or a proxy, has said of the request's way here.
fn introduce_visitor(request: &mut Request, site: &Site) -> Result<()> {
    let peer = request.extensions().get::<ConnectInfo<SocketAddr>>().map(|peer| peer.ip());
    let headers = request.headers_mut();
    let visitor = peer.map(|peer| site.client_address(headers, peer).to_string());
    remove_ours(headers);
    for (name, value) in [
        ("x-forwarded-for", visitor.unwrap_or_default()),
        ("x-forwarded-host", host(headers)),
        ("x-forwarded-proto", site.scheme().into()),
    ] {
        headers.insert(name, value.try_into().or_internal("naming a visitor")?);
    }
    Ok(())
}

/// Visitors are strangers, so the cause is left for the app's owner to find.
fn unavailable(cause: Code, as_page: Option<Language>) -> Response {
    let words = |language: Language| match cause {
        Code::NotFound => language.pick(
            ("No app is published here", "Check the address."),
            ("Aucune application n'est publiée ici", "Vérifiez l'adresse."),
        ),
        _ => language.pick(
            ("The app did not answer", "Try again in a moment."),
            ("L'application n'a pas répondu", "Réessayez dans un instant."),
        ),
    };
    let code = if matches!(cause, Code::NotFound | Code::RegionFull) {
        cause
    } else {
        Code::NothingListening
    };
    let (title, text) = words(as_page.unwrap_or(Language::English));
    match as_page {
        Some(language) => {
            let status = StatusCode::from_u16(code.http_status()).unwrap_or_default();
            uncached((status, Html(language.page(title, text))))
        }
        None => refusal(Error { code, message: format!("{title}. {text}") }, None),
    }
}

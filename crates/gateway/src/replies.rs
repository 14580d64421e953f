//! The answers that the gateway gives in an app's place.

use axum::{
    Json,
    response::{Html, IntoResponse, Response},
};
use http::{StatusCode, header};
use sablon_protocol::{Code, Error, api::Problem};

use crate::page::Language;

/// They stand at the app's own URLs, where they must not linger.
pub(crate) fn uncached(reply: impl IntoResponse) -> Response {
    ([(header::CACHE_CONTROL, "no-store")], reply).into_response()
}

pub(crate) fn refusal(error: Error, as_page: Option<Language>) -> Response {
    let status = StatusCode::from_u16(error.code.http_status()).unwrap_or(StatusCode::BAD_GATEWAY);
    if let Some(language) = as_page {
        let title = match error.code {
            Code::Unauthorized | Code::Forbidden => {
                language.pick("This preview is private", "Cet aperçu est privé")
            }
            Code::NotFound => {
                language.pick("There is no preview here", "Il n'y a pas d'aperçu ici")
            }
            _ => language.pick("The app did not answer", "L'application n'a pas répondu"),
        };
        return uncached((status, Html(language.page(title, language.explain(&error)))));
    }
    let problem = Problem {
        title: status.canonical_reason().unwrap_or_default().into(),
        status: status.as_u16(),
        code: error.code,
        detail: error.message,
    };
    uncached((status, [(header::CONTENT_TYPE, "application/problem+json")], Json(problem)))
}

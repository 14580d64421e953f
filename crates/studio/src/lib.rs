//! Serves the Studio, which `build.rs` has built and compressed.

use axum::{
    Router,
    extract::Path,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::get,
};

include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// The editor and the terminal write their own style sheets. A preview may leave its origin, to
/// sign in for instance.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; \
    img-src 'self' data:; font-src 'self'; connect-src 'self'; frame-src http: https:; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

struct File {
    name: &'static str,
    plain: &'static [u8],
    gzip: Option<&'static [u8]>,
}

pub fn router<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let app = get(async |headers: HeaderMap| page(&headers));
    Router::new()
        .route("/", app.clone())
        .route("/usage", app.clone())
        .route("/account", app.clone())
        .route("/admin", app.clone())
        .route("/join", app.clone())
        .route("/team", app.clone())
        .route("/projects/{*rest}", app)
        .route("/assets/{name}", get(asset))
}

/// The one page, which shows what its address names.
pub fn page(request: &HeaderMap) -> Response {
    let rules = [
        (header::CACHE_CONTROL, "no-cache"),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        // A private preview opens only in a frame whose `Referer` is the Studio's origin.
        (header::REFERRER_POLICY, "strict-origin"),
    ];
    (rules, PAGE.answer(request)).into_response()
}

async fn asset(Path(name): Path<String>, request: HeaderMap) -> Response {
    // Each name holds a hash of the contents.
    let for_ever = [(header::CACHE_CONTROL, "public, max-age=31536000, immutable")];
    match ASSETS.iter().find(|file| file.name == name) {
        Some(file) => (for_ever, file.answer(&request)).into_response(),
        None => StatusCode::NOT_FOUND.into_response(),
    }
}

impl File {
    fn answer(&self, request: &HeaderMap) -> Response {
        let labels = [
            (header::CONTENT_TYPE, self.media_type()),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (header::VARY, "Accept-Encoding"),
        ];
        match self.gzip.filter(|_| takes_gzip(request)) {
            Some(gzip) => (labels, [(header::CONTENT_ENCODING, "gzip")], gzip).into_response(),
            None => (labels, self.plain).into_response(),
        }
    }

    fn media_type(&self) -> &'static str {
        match self.name.rsplit('.').next() {
            Some("html") => "text/html; charset=utf-8",
            Some("js") => "text/javascript; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            Some("svg") => "image/svg+xml",
            Some("woff2") => "font/woff2",
            _ => "application/octet-stream",
        }
    }
}

fn takes_gzip(request: &HeaderMap) -> bool {
    let encodings = request.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok());
    encodings.is_some_and(|encodings| encodings.split(',').any(|name| name.trim() == "gzip"))
}

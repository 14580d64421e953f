//! Which door a request is counted under.

use axum::{Router, extract::Request, http::header::HOST};
use sablon_gateway::{Address, Gateway};
use sablon_metrics::{Door, counted, labelled};

pub(super) fn in_line(e2b: sablon_e2b::Door, gateway: Gateway, api: Router) -> Router {
    let gateway = labelled(gateway.in_front_of(labelled(api, by_path)), by_host);
    counted(e2b.in_front_of(gateway), Door("e2b"))
}

fn by_path(request: &Request) -> Door {
    Door(match request.uri().path().split('/').nth(1) {
        Some("api" | "healthz") => "api",
        Some("mcp") => "mcp",
        _ => "studio",
    })
}

fn by_host(request: &Request) -> Door {
    let host = request.headers().get(HOST).and_then(|host| host.to_str().ok());
    let preview = host.and_then(|host| Address::parse(host.split('.').next()?));
    Door(if preview.is_some() { "preview" } else { "app" })
}

//! Bad requests get a problem with a stable code, and change nothing.

use reqwest::header::{AUTHORIZATION, CONTENT_TYPE};
use sablon_protocol::api::{Project, ProjectFilter};
use sablon_testbed::{Method, Sablon};
use serde_json::{Value, json};

use super::refused;

async fn projects(sablon: &Sablon) -> Vec<Project> {
    sablon.client.projects(&ProjectFilter::default()).await.unwrap()
}

/// Every operation but those for signing in, with its path under `/api/v1` filled in.
async fn operations(sablon: &Sablon, project: &str) -> Vec<(Method, String)> {
    let document = anonymous().get(format!("{}/api/v1/openapi.json", sablon.url)).send();
    let document: Value = document.await.unwrap().json().await.unwrap();
    let mut operations = Vec::new();
    let paths = document["paths"].as_object().unwrap().iter();
    for (template, methods) in paths
        .filter(|(path, _)| !path.starts_with("/api/v1/sign-in/") && *path != "/api/v1/sign-in")
    {
        let parts = template.trim_start_matches("/api/v1").split('/').enumerate();
        let parts = parts.map(|(index, part)| match index {
            _ if !part.starts_with('{') => part,
            2 => project,
            _ => "000000000000",
        });
        let path = parts.collect::<Vec<_>>().join("/");
        for method in methods.as_object().unwrap().keys().filter(|key| *key != "parameters") {
            operations.push((method.to_uppercase().parse().unwrap(), path.clone()));
        }
    }
    assert!(operations.len() > 30, "{operations:?}");
    operations
}

fn anonymous() -> reqwest::Client {
    reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap()
}

#[tokio::test]
async fn every_route_refuses_a_missing_or_wrong_token() {
    let sablon = Sablon::start().await;
    sablon.project("shop").await;
    let before = projects(&sablon).await;
    let (http, token) = (anonymous(), &sablon.token);
    let wrong = [
        "Bearer".to_owned(),
        "Bearer wrong".to_owned(),
        format!("Bearer {}", &token[..token.len() - 1]),
        format!("Bearer {token}0"),
        format!("Basic {token}"),
    ];
    for (method, path) in operations(&sablon, "shop").await {
        let url = format!("{}/api/v1{path}?confirm=shop", sablon.url);
        refused(http.request(method.clone(), &url), 401, "unauthorized").await;
        for value in &wrong {
            let request = http.request(method.clone(), &url).header(AUTHORIZATION, value);
            refused(request, 401, "unauthorized").await;
        }
    }
    assert_eq!(projects(&sablon).await, before);
    assert_eq!(http.get(format!("{}/healthz", sablon.url)).send().await.unwrap().status(), 200);
}

#[tokio::test]
async fn every_route_of_an_unknown_project_says_so() {
    let sablon = Sablon::start().await;
    for (method, path) in operations(&sablon, "nobody").await {
        let Some(rest) = path.strip_prefix("/projects/nobody") else { continue };
        let mut request = sablon.request(method.clone(), &path);
        request = match (method.as_str(), rest) {
            ("GET", "/search") => request.query(&[("query", "a")]),
            ("DELETE", "" | "/sandbox") => request.query(&[("confirm", "nobody")]),
            ("POST", "/move") => request.json(&json!({"from": "a", "to": "b"})),
            ("POST", "/exec") | ("PUT", _) => request.json(&json!({"command": "true"})),
            ("POST" | "PATCH", _) => request.json(&json!({})),
            _ => request
                .header("connection", "upgrade")
                .header("upgrade", "websocket")
                .header("sec-websocket-version", "13")
                .header("sec-websocket-key", "AAAAAAAAAAAAAAAAAAAAAA=="),
        };
        let detail = refused(request, 404, "not_found").await;
        assert!(detail.contains("nobody"), "{method} {path}: {detail}");
    }
}

#[tokio::test]
async fn a_bad_project_is_not_made() {
    let sablon = Sablon::start().await;
    sablon.project("shop").await;
    let before = projects(&sablon).await;
    let post = || sablon.request(Method::POST, "/projects");

    for name in ["", " ", "..", "a/b", "a\nb", "a\0b", "\x1b[2J", &"a".repeat(300)] {
        let detail = refused(post().json(&json!({"name": name})), 400, "invalid_request").await;
        assert!(detail.contains("name"), "{detail}");
    }
    for (field, value, cause) in [
        ("starter", json!("rails"), "rails"),
        ("startr", json!("static"), "startr"),
        ("memory_mb", json!("2G"), "memory_mb"),
        ("memory_mb", json!(0), "memory_mb"),
        ("disk_mb", json!(-1), "disk_mb"),
        ("cpus", json!(0), "cpus"),
        ("env", json!({"A=B": "c"}), "A=B"),
        ("env", json!({"A": "\0"}), "A"),
        ("labels", json!({"": "a"}), "label"),
        ("pause_after", json!("soon"), "pause_after"),
    ] {
        let request = post().json(&json!({"name": "blog", field: value}));
        let detail = refused(request, 400, "invalid_request").await;
        assert!(detail.contains(cause), "{detail}");
    }
    let raw = |body: Vec<u8>| post().header(CONTENT_TYPE, "application/json").body(body);
    for body in
        [&b""[..], b"{}", b"{\"name\":", b"{\"name\":\"a\"}}", b"{\"name\":\"\xff\"}", b"null"]
    {
        refused(raw(body.into()), 400, "invalid_request").await;
    }
    let huge = json!({"name": "blog", "setup": "a".repeat(20 << 20)});
    refused(post().json(&huge), 413, "too_large").await;
    refused(post().json(&json!({"name": "shop", "starter": "static"})), 409, "already_exists")
        .await;
    assert_eq!(projects(&sablon).await, before);
}

#[tokio::test]
async fn a_bad_request_starts_and_changes_nothing() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    let before = projects(&sablon).await;

    for (line, status, code) in [
        ("GET /nothing", 404, "not_found"),
        ("GET /projects/shop/nothing", 404, "not_found"),
        ("POST /projects/shop/sandbox/explode", 404, "not_found"),
        ("PUT /projects", 405, "method_not_allowed"),
        ("GET /projects/shop/sandbox/start", 405, "method_not_allowed"),
        ("GET /projects/%FF", 400, "invalid_request"),
        ("GET /projects?state=asleep", 400, "invalid_request"),
        ("GET /projects?limit=0", 400, "invalid_request"),
        ("GET /projects?limit=1001", 400, "invalid_request"),
        ("GET /projects?limit=many", 400, "invalid_request"),
        ("POST /projects/shop/sandbox/start?wait=maybe", 400, "invalid_request"),
        ("GET /projects/shop/search", 400, "invalid_request"),
        ("GET /projects/shop/exec", 400, "invalid_request"),
        ("GET /projects/shop/services/setup/logs?offset=-1", 400, "invalid_request"),
        ("DELETE /projects/shop", 400, "confirmation_required"),
        ("DELETE /projects/shop?confirm=shoe", 400, "confirmation_required"),
        ("DELETE /projects/shop/sandbox?confirm=", 400, "confirmation_required"),
    ] {
        let (method, path) = line.split_once(' ').unwrap();
        refused(sablon.request(method.parse().unwrap(), path), status, code).await;
    }
    for (method, path, body) in [
        (Method::PATCH, "", json!({"colour": "blue"})),
        (Method::PATCH, "", json!({"setup": "true", "env": {"": "a"}})),
        (Method::POST, "/exec", json!({"cmd": "true"})),
        (Method::POST, "/exec", json!({"command": "true", "timeout_s": -1})),
        (Method::POST, "/exec", json!({"command": "true", "timeout_s": 1e300})),
        (Method::PUT, "/services/Bad%20Name", json!({"command": "true"})),
        (Method::PUT, "/services/web", json!({"command": "true", "port": 70000})),
        (Method::POST, "/previews", json!({"port": 0})),
    ] {
        refused(shop.api.request(method, path).json(&body), 400, "invalid_request").await;
    }
    assert_eq!(projects(&sablon).await, before);
    assert_eq!(shop.api.services().await.unwrap(), []);
}

//! E2B sandboxes among the other projects.

use reqwest::{Client, RequestBuilder};
use sablon_protocol::{
    Code,
    api::{ProjectFilter, ProjectKind, State},
};
use sablon_testbed::{Method, Project, Sablon};
use serde_json::{Value, json};

use super::new_key;
use crate::commands::refusal;

fn call(sablon: &Sablon, key: &str, method: Method, path: &str) -> RequestBuilder {
    let http = Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
    http.request(method, format!("{}{path}", sablon.url)).header("x-api-key", key)
}

async fn status(request: RequestBuilder) -> u16 {
    request.send().await.unwrap().status().as_u16()
}

async fn create(sablon: &Sablon, key: &str) -> (Project, String) {
    let new = json!({"templateID": "base", "metadata": {"job": "7"}});
    let made = call(sablon, key, Method::POST, "/v2/sandboxes").json(&new).send();
    let made: Value = made.await.unwrap().json().await.unwrap();
    let id = made["sandboxID"].as_str().unwrap();
    let api = sablon.client.project(id);
    let project = Project { id: id.parse().unwrap(), name: format!("e2b-{id}"), api };
    (project, made["envdAccessToken"].as_str().unwrap().into())
}

#[tokio::test]
async fn a_sandbox_is_a_project_that_is_listed_billed_and_outlives_a_crash() {
    let sablon = Sablon::start().await;
    let key = new_key(&sablon).await;
    let (sandbox, token) = create(&sablon, &key).await;
    let labelled = ProjectFilter { label: Some("job=7".into()), ..ProjectFilter::default() };
    let [listed] = &sablon.client.projects(&labelled).await.unwrap()[..] else { panic!() };
    assert_eq!((listed.kind, &listed.name), (ProjectKind::E2b, &sandbox.name));
    assert!(listed.public_ports && listed.lifetime.is_some() && listed.sandbox.pauses_at.is_none());

    sandbox.run("echo kept > ~/note").await;
    assert_eq!(refusal(sandbox.api.archive().await), Code::Conflict);
    sandbox.api.restart().await.unwrap();
    sandbox.api.stop().await.unwrap();
    sandbox.is_billed_for_running_alone(&sablon).await;
    sandbox.api.start().await.unwrap();
    sablon.crash("server").await;
    let read = call(&sablon, "", Method::GET, "/files?path=note");
    let read = read.header("e2b-sandbox-id", sandbox.id.as_str()).header("x-access-token", token);
    assert_eq!(read.send().await.unwrap().text().await.unwrap(), "kept\n");
}

#[tokio::test]
async fn a_key_opens_e2b_sandboxes_alone_until_it_is_revoked() {
    let sablon = Sablon::start().await;
    let (key, shop) = (new_key(&sablon).await, sablon.project("shop").await);
    assert!(key.strip_prefix("e2b_").is_some_and(|digits| hex::decode(digits).is_ok()));
    for (method, rest) in [
        (Method::GET, ""),
        (Method::DELETE, ""),
        (Method::POST, "/connect"),
        (Method::POST, "/fork"),
        (Method::POST, "/snapshots"),
    ] {
        let path = format!("/sandboxes/{}{rest}", shop.id);
        assert_eq!(status(call(&sablon, &key, method, &path)).await, 404, "{path}");
    }
    assert_eq!(shop.state().await, State::NotStarted);
    let list = |key| call(&sablon, key, Method::GET, "/v2/sandboxes");
    assert_eq!(list(&key).send().await.unwrap().text().await.unwrap(), "[]");
    assert_eq!(status(list(&sablon.token)).await, 401);
    let as_bearer = call(&sablon, "", Method::GET, "/api/v1/projects").bearer_auth(&key);
    assert_eq!(status(as_bearer).await, 401);

    let [listed] = &sablon.client.keys().await.unwrap()[..] else { panic!() };
    assert_eq!(listed.token, None);
    sablon.client.revoke_key(listed.id.as_str()).await.unwrap();
    assert_eq!(status(list(&key)).await, 401);
}

//! The doors beside the API hold callers to the same teams and roles.

use sablon_protocol::api::{KeyKind, NewKey, NewService, PREVIEW_TOKEN_HEADER, Role};
use sablon_testbed::{Method, PATIENCE, Sablon};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::{Proof, Team, status};

fn mcp(sablon: &Sablon, who: &Proof, method: &str, params: Value) -> reqwest::RequestBuilder {
    let request = who.to(Method::POST, &format!("{}/mcp", sablon.url));
    let body = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
    request.header("accept", "application/json, text/event-stream").json(&body)
}

async fn result(request: reqwest::RequestBuilder) -> Value {
    let text = request.send().await.unwrap().text().await.unwrap();
    let line = text.lines().find_map(|line| line.find('{').map(|start| &line[start..]));
    serde_json::from_str::<Value>(line.expect(&text)).unwrap()["result"].take()
}

#[tokio::test]
async fn every_mcp_tool_refuses_strangers_other_teams_and_too_weak_a_role() {
    let sablon = Sablon::start().await;
    let (ours, theirs) = (Team::new(&sablon, "ours").await, Team::new(&sablon, "theirs").await);
    let (shop, blog) = (ours.project("shop").await, ours.project("blog").await);
    let viewer = Proof::of(&ours.token(Role::Viewer).await);
    let outsider = Proof::of(&theirs.token(Role::Owner).await);
    let for_blog =
        Proof::of(&ours.key(NewKey { project: Some(blog.name), ..NewKey::default() }).await);
    assert_eq!(status(mcp(&sablon, &Proof::None, "tools/list", json!({}))).await, 401);

    let call = async |who, name: &Value, arguments: Value| {
        let params = json!({"name": name, "arguments": arguments});
        result(mcp(&sablon, who, "tools/call", params)).await.to_string()
    };
    let tools = result(mcp(&sablon, &viewer, "tools/list", json!({}))).await["tools"].take();
    assert!(tools.as_array().unwrap().len() > 20, "{tools}");
    for tool in tools.as_array().unwrap() {
        let (name, in_shop) = (&tool["name"], json!({"project": shop.id}));
        if tool["annotations"]["readOnlyHint"] != true {
            let answer = call(&viewer, name, in_shop.clone()).await;
            assert!(answer.contains("takes the role editor"), "{name}: {answer}");
        }
        if tool["inputSchema"]["properties"]["project"].is_object() {
            for who in [&outsider, &for_blog] {
                let answer = call(who, name, in_shop.clone()).await;
                assert!(answer.contains("There is no project"), "{name}: {answer}");
            }
        }
    }
    for (name, arguments) in [
        ("list_projects", json!({})),
        ("create_project", json!({"name": "more"})),
        ("create_project", json!({"name": "more", "repository": "https://git.test/more"})),
        ("duplicate_project", json!({"project": "blog"})),
        ("duplicate_project", json!({"project": "blog", "name": "more"})),
        ("deploy_repositories", json!({"name": "more", "repositories": ["https://git.test/more"]})),
    ] {
        let answer = call(&for_blog, &name.into(), arguments).await;
        assert!(answer.contains("inside one project"), "{name}: {answer}");
    }
    assert!(call(&outsider, &"list_projects".into(), json!({})).await.contains("no projects"));
    assert!(call(&viewer, &"list_projects".into(), json!({})).await.contains("not_started"));
    assert_eq!(ours.operator.projects(&Default::default()).await.unwrap().len(), 2);
}

#[tokio::test]
async fn e2b_refuses_strangers_other_teams_and_a_key_whose_maker_is_now_a_viewer() {
    let sablon = Sablon::start().await;
    let (ours, theirs) = (Team::new(&sablon, "ours").await, Team::new(&sablon, "theirs").await);
    let editor = ours.member("editor@example.com", Role::Editor).await;
    let key =
        editor.does(&sablon, Method::POST, "/tokens", json!({"name": "k", "kind": "e2b"})).await;
    let key = key["token"].as_str().unwrap();
    let other = theirs.key(NewKey { kind: KeyKind::E2b, ..NewKey::default() }).await.token.unwrap();
    let call = |key: &str, method: &str, path: &str| {
        let request = Proof::None.to(method.parse().unwrap(), &format!("{}{path}", sablon.url));
        request.header("x-api-key", key).json(&json!({"templateID": "base", "timeout": 60}))
    };
    let made: Value = call(key, "POST", "/sandboxes").send().await.unwrap().json().await.unwrap();
    let id = made["sandboxID"].as_str().unwrap();
    let inside = |token: &str| {
        let read = call("", "GET", "/files?path=/etc/hostname").header("e2b-sandbox-id", id);
        status(read.header("x-access-token", token))
    };
    let token = made["envdAccessToken"].as_str().unwrap();
    assert_eq!((inside(token).await, inside(&other).await), (200, 401));
    ours.operator.change_member("editor@example.com", Role::Viewer).await.unwrap();
    assert_eq!(inside(token).await, 401);

    let routes = "GET DELETE POST/connect POST/resume POST/pause POST/timeout PUT/paused-retention \
                  GET/metrics PUT/network POST/fork POST/snapshots";
    for route in routes.split_whitespace() {
        let (method, rest) = route.split_at(route.find('/').unwrap_or(route.len()));
        for (key, expected) in [("", 401), (&*other, 404), (key, 403)] {
            let answer = status(call(key, method, &format!("/sandboxes/{id}{rest}"))).await;
            assert_eq!(answer, expected, "{route}");
        }
    }
    let theirs = call(&other, "GET", "/v2/sandboxes").send().await.unwrap().text().await.unwrap();
    assert_eq!(theirs, "[]");
}

#[tokio::test]
async fn a_preview_link_ends_with_the_access_of_whoever_asked_for_it() {
    let sablon = Sablon::start().await;
    let ours = Team::new(&sablon, "ours").await;
    let shop = ours.project("shop").await;
    let endless = "require('http').createServer((_, to) => \
                   to.writeHead(200, {'content-type': 'text/event-stream'}).write(':')).listen(3000)";
    let service = NewService { command: format!("node -e \"{endless}\""), port: Some(3000) };
    shop.api.put_service("dev", &service).await.unwrap();
    let viewer = ours.member("viewer@example.com", Role::Viewer).await;
    let brief =
        NewKey { project: Some("shop".into()), expires_in: Some("5m".into()), ..NewKey::default() };
    let brief = ours.key(brief).await;

    let ask = async |who: &Proof| {
        who.does(&sablon, Method::POST, "/projects/shop/previews", json!({"port": 3000})).await
    };
    let open = |preview: &Value| {
        let request = Proof::None.to(Method::GET, &sablon.url);
        let request = request.header("host", format!("3000-{}.sablon.localhost:7420", shop.id));
        request.header(PREVIEW_TOKEN_HEADER, preview["token"].as_str().unwrap())
    };
    let visit = |preview| status(open(preview));
    let debugger = json!({"port": 9229});
    assert_eq!(
        viewer.status(&sablon, Method::POST, "/projects/shop/previews", debugger).await,
        403
    );
    let (viewers, briefs) = (ask(&viewer).await, ask(&Proof::of(&brief)).await);
    assert_eq!(briefs["expires_at"], json!(brief.expires_at));
    assert_eq!((visit(&viewers).await, visit(&briefs).await), (200, 200));
    let stream = open(&viewers).send().await.unwrap();
    ours.operator.remove_member("viewer@example.com").await.unwrap();
    assert_eq!(timeout(PATIENCE, stream.text()).await.unwrap().unwrap(), ":");
    assert_eq!((visit(&viewers).await, visit(&briefs).await), (401, 200));
    ours.operator.revoke_key(brief.id.as_str()).await.unwrap();
    assert_eq!(visit(&briefs).await, 401);
}

//! The audit log says who did what, and holds no secret.

use sablon_protocol::api::{AuditEntry, Exec, Paging, Role};
use sablon_testbed::{Method, Sablon};
use serde_json::json;

use super::{PASSWORD, Proof, Team, client};

#[tokio::test]
async fn deeds_refusals_and_sign_ins_are_logged_and_outlive_a_crash() {
    let sablon = Sablon::start().await;
    let ours = Team::new(&sablon, "ours").await;
    let editor = ours.member("a@example.com", Role::Editor).await;
    let viewer = ours.token(Role::Viewer).await;
    editor
        .does(&sablon, Method::POST, "/projects", json!({"name": "shop", "env": {"KEY": "hush"}}))
        .await;
    editor
        .does(&sablon, Method::POST, "/projects/shop/exec", json!({"command": "echo hush"}))
        .await;
    let exec = Exec { command: "true".into(), ..Exec::default() };
    client(&sablon, &viewer).project("shop").exec(&exec).await.unwrap_err();
    let guess = json!({"email": "a@example.com", "password": "hush hush hush"});
    Proof::None.status(&sablon, Method::POST, "/sign-in/password", guess).await;
    ours.operator.change_member("a@example.com", Role::Viewer).await.unwrap();
    sablon.crash("server").await;

    let (mut entries, mut after) = (Vec::new(), None);
    loop {
        let page = sablon.client.audit(true, &Paging { after, limit: Some(3) }).await.unwrap();
        entries.extend(page.items);
        let Some(next) = page.next else { break };
        after = Some(next);
    }
    let line = |AuditEntry { actor, action, target, status, .. }: &AuditEntry| {
        format!("{} {action} {status} {target}", actor.as_deref().unwrap_or("?"))
    };
    let log = Vec::from_iter(entries.iter().map(line));
    let expected = [
        "admin create_team 201 ours (",
        "admin create_invitation 201 a@example.com as editor",
        "a@example.com accept_invitation 200 a@example.com as editor",
        "a@example.com sign_up 200",
        "admin create_token 201 tests (",
        "a@example.com create_project 201 shop (",
        "a@example.com exec 200 /projects/shop/exec",
        "admin exec 403 /projects/{project}/exec",
        "? sign_in_by_password 401 a@example.com",
        "admin change_member 200 a@example.com as viewer",
    ];
    assert_eq!(log.len(), expected.len(), "{log:#?}");
    assert!(
        expected.iter().all(|start| log.iter().any(|line| line.starts_with(start))),
        "{log:#?}"
    );
    let refused = entries.iter().find(|entry| entry.status == 403).unwrap();
    assert_eq!(refused.token, Some(format!("tests ({})", viewer.id)));
    assert_eq!(refused.address, "127.0.0.1");
    let all = json!(entries).to_string();
    assert!(!["hush", PASSWORD, &viewer.token.unwrap()].iter().any(|secret| all.contains(secret)));
    assert_eq!(ours.operator.audit(false, &Paging::default()).await.unwrap().items.len(), 7);
}

//! Tokens: what they open, for how long, and what ends with them.

use futures::StreamExt;
use jiff::SignedDuration;
use sablon_protocol::{
    Code,
    api::{AccountChanges, Exec, KeyKind, NewKey, NewProject, NewWebhook, Role},
};
use sablon_testbed::{Method, PATIENCE, Sablon};
use serde_json::json;
use tokio::time::timeout;

use super::{Proof, Team, client};
use crate::commands::refusal;

fn named(name: &str) -> NewKey {
    NewKey { name: name.into(), ..NewKey::default() }
}

#[tokio::test]
async fn a_token_never_makes_anything_stronger_or_longer_lived_than_itself() {
    let sablon = Sablon::start().await;
    let ours = Team::new(&sablon, "ours").await;
    let (owners, parent) = (ours.token(Role::Owner).await, ours.token(Role::Editor).await);
    let lifetime = parent.expires_at.unwrap().duration_since(parent.created_at);
    assert_eq!(lifetime, SignedDuration::from_hours(90 * 24));
    let editor = client(&sablon, &parent);

    let stronger = NewKey { role: Some(Role::Owner), ..named("stronger") };
    assert_eq!(refusal(editor.add_key(&stronger).await), Code::Forbidden);
    let scraper = NewKey { kind: KeyKind::Metrics, ..named("scraper") };
    assert_eq!(refusal(editor.add_key(&scraper).await), Code::Forbidden);
    // The administrator made it, so a session would be theirs.
    assert_eq!(refusal(editor.sign_in_link().await), Code::Forbidden);
    let password = AccountChanges { password: Some("a new password".into()), ..Default::default() };
    assert_eq!(refusal(editor.change_account(&password).await), Code::Forbidden);
    assert_eq!(refusal(editor.revoke_key(owners.id.as_str()).await), Code::NotFound);

    ours.member("a@example.com", Role::Owner).await;
    let backend = client(&sablon, &ours.token(Role::Operator).await);
    assert_eq!(refusal(backend.reset_user("a@example.com").await), Code::Forbidden);

    let child = NewKey { expires_in: Some("never".into()), ..named("child") };
    let child = editor.add_key(&child).await.unwrap();
    assert_eq!(child.expires_at, parent.expires_at);
    client(&sablon, &child).me().await.unwrap();
    client(&sablon, &owners).revoke_key(parent.id.as_str()).await.unwrap();
    assert_eq!(refusal(client(&sablon, &child).me().await), Code::Unauthorized);
}

#[tokio::test]
async fn a_token_is_as_weak_as_its_maker_has_become() {
    let sablon = Sablon::start().await;
    let ours = Team::new(&sablon, "ours").await;
    let editor = ours.member("a@example.com", Role::Editor).await;
    let key = editor.does(&sablon, Method::POST, "/tokens", json!({"name": "ci"})).await;
    let token = Proof::Token(key["token"].as_str().unwrap().into());
    assert_eq!(token.status(&sablon, Method::POST, "/projects", json!({"name": "a"})).await, 201);
    ours.operator.change_member("a@example.com", Role::Viewer).await.unwrap();
    assert_eq!(token.status(&sablon, Method::POST, "/projects", json!({"name": "b"})).await, 403);
}

#[tokio::test]
async fn streams_and_sockets_end_when_their_token_is_revoked_or_expires() {
    let sablon = Sablon::start().await;
    let ours = Team::new(&sablon, "ours").await;
    ours.project("shop").await.run("true").await;
    for expires_in in ["1h", "4s"] {
        let for_shop = NewKey {
            project: Some("shop".into()),
            expires_in: Some(expires_in.into()),
            ..named("")
        };
        let key = ours.key(for_shop).await;
        let shop = client(&sablon, &key).project("shop");
        let events = shop.events(None).await.unwrap();
        let endless = Exec { command: "echo up; sleep 600".into(), ..Exec::default() };
        let mut command = shop.exec_attached(&endless).await.unwrap();
        command.output.next().await.unwrap().unwrap();
        if expires_in == "1h" {
            ours.operator.revoke_key(key.id.as_str()).await.unwrap();
        }
        timeout(PATIENCE, events.take_while(|it| std::future::ready(it.is_ok())).count())
            .await
            .unwrap();
        timeout(PATIENCE, async { while let Some(Ok(_)) = command.output.next().await {} })
            .await
            .unwrap();
    }
}

#[tokio::test]
async fn only_an_operator_sends_the_server_to_a_private_address() {
    let sablon = Sablon::start().await;
    let ours = Team::new(&sablon, "ours").await;
    let owner = client(&sablon, &ours.token(Role::Owner).await);
    let listener = std::net::TcpListener::bind("127.0.0.1:5000").unwrap();
    for host in ["127.0.0.1:5000", "localhost:5000"] {
        let new = NewProject {
            name: "a".into(),
            image: Some(format!("{host}/app")),
            ..Default::default()
        };
        assert_eq!(refusal(owner.create_project(&new).await), Code::Forbidden, "{host}");
    }
    for host in ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"] {
        let new = NewWebhook { url: format!("http://{host}:5000/"), ..NewWebhook::default() };
        assert_eq!(refusal(owner.add_webhook(&new).await), Code::Forbidden, "{host}");
    }
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err());
}

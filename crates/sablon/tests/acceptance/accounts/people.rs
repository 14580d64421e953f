//! Invitations, passwords and members.

use sablon_protocol::{
    Code,
    api::{Role, UserChanges},
};
use sablon_testbed::{Method, Sablon};
use serde_json::json;

use super::{PASSWORD, Proof, Team, session, status};
use crate::commands::refusal;

fn sign_in(sablon: &Sablon, email: &str, password: &str) -> reqwest::RequestBuilder {
    let request = Proof::None.request(sablon, Method::POST, "/sign-in/password");
    request.json(&json!({"email": email, "password": password}))
}

async fn is_signed_in(sablon: &Sablon, who: &Proof) -> bool {
    who.status(sablon, Method::GET, "/me", json!({})).await == 200
}

#[tokio::test]
async fn an_invitation_works_once_and_opens_no_account_that_exists() {
    let sablon = Sablon::start().await;
    let (ours, theirs) = (Team::new(&sablon, "ours").await, Team::new(&sablon, "Équipe 2").await);
    let sign_up = async |code: &str, password: &str| {
        let new = json!({"code": code, "name": "Someone", "password": password});
        Proof::None.status(&sablon, Method::POST, "/sign-in/new-account", new).await
    };
    let replaced = ours.invite("a@example.com", Role::Owner).await;
    let code = ours.invite(" A@Example.com ", Role::Viewer).await;
    assert_eq!(sign_up(&replaced, PASSWORD).await, 404);
    assert_eq!(sign_up(&code, "short").await, 400);
    assert_eq!((sign_up(&code, PASSWORD).await, sign_up(&code, PASSWORD).await), (204, 404));

    // Whoever invites has the link too.
    let code = theirs.invite("a@example.com", Role::Editor).await;
    assert_eq!(sign_up(&code, "another password").await, 409);
    let other = ours.member("b@example.com", Role::Viewer).await;
    assert_eq!(other.status(&sablon, Method::POST, "/me/teams", json!({"code": code})).await, 403);
    let person = session(sign_in(&sablon, "A@example.com", PASSWORD)).await;
    person.does(&sablon, Method::POST, "/me/teams", json!({"code": code})).await;

    let me = person.does(&sablon, Method::GET, "/me", json!({})).await;
    assert_eq!([&me["team"]["name"], &me["team"]["role"]], ["ours", "viewer"]);
    assert_eq!([&me["teams"][1]["name"], &me["teams"][1]["role"]], ["Équipe 2", "editor"]);
    let shop = sablon.client.in_team("Équipe 2").team().await.map(|_| theirs.project("shop"));
    let path = format!("/projects/{}", shop.unwrap().await.id);
    person.does(&sablon, Method::PATCH, &path, json!({"name": "found by its id"})).await;
}

#[tokio::test]
async fn a_new_password_signs_other_browsers_out_and_an_operator_resets_a_lost_one() {
    let sablon = Sablon::start().await;
    let here = Team::new(&sablon, "ours").await.member("a@example.com", Role::Editor).await;
    let there = session(sign_in(&sablon, "a@example.com", PASSWORD)).await;
    let change = |current| json!({"password": "a new password", "current_password": current});
    assert_eq!(here.status(&sablon, Method::PATCH, "/me", change("a wrong guess")).await, 403);
    let address = json!({"email": "boss@example.com"});
    assert_eq!(here.status(&sablon, Method::PATCH, "/me", address).await, 403);
    here.does(&sablon, Method::PATCH, "/me", change(PASSWORD)).await;
    assert!(is_signed_in(&sablon, &here).await && !is_signed_in(&sablon, &there).await);
    assert_eq!(status(sign_in(&sablon, "a@example.com", PASSWORD)).await, 401);

    let from_a_preview = sign_in(&sablon, "a@example.com", "a new password");
    let from_a_preview =
        from_a_preview.header("origin", "http://80-k3v9x2m7q1ab.sablon.localhost:7420");
    assert_eq!(status(from_a_preview).await, 403);

    let link = sablon.client.reset_user("a@example.com").await.unwrap().link;
    assert!(!is_signed_in(&sablon, &here).await);
    assert_eq!(status(sign_in(&sablon, "a@example.com", "a new password")).await, 401);
    let back =
        session(Proof::None.to(Method::GET, &link.replace(super::STUDIO, &sablon.url))).await;
    back.does(&sablon, Method::PATCH, "/me", json!({"password": PASSWORD})).await;
    assert_eq!(status(sign_in(&sablon, "a@example.com", PASSWORD)).await, 204);

    let database =
        ["sablon.db", "sablon.db-wal"].map(|it| sablon.data_dir().join("server").join(it));
    let stored = database.map(|file| std::fs::read(file).unwrap()).concat();
    assert!(!String::from_utf8_lossy(&stored).contains(PASSWORD));
}

#[tokio::test]
async fn a_link_signs_nobody_in_unseen_or_over_their_own_session() {
    let sablon = Sablon::start().await;
    let visitor = Team::new(&sablon, "ours").await.member("a@example.com", Role::Editor).await;
    let link = sablon.client.sign_in_link().await.unwrap().link.replace(super::STUDIO, &sablon.url);
    let as_an_image = Proof::None.to(Method::GET, &link).header("sec-fetch-dest", "image");
    for request in [as_an_image, visitor.to(Method::GET, &link)] {
        assert_eq!(request.send().await.unwrap().headers().get("set-cookie"), None);
    }
    assert!(is_signed_in(&sablon, &session(Proof::None.to(Method::GET, &link)).await).await);
}

#[tokio::test]
async fn guessing_is_cut_off_whatever_address_is_claimed() {
    let sablon = Sablon::start().await;
    let ours = Team::new(&sablon, "ours").await;
    ours.member("a@example.com", Role::Editor).await;
    ours.member("b@example.com", Role::Editor).await;
    for email in ["a@example.com", "nobody@example.com"] {
        for guess in 0..10 {
            let claiming = sign_in(&sablon, email, "a wrong guess");
            assert_eq!(
                status(claiming.header("x-forwarded-for", format!("192.0.2.{guess}"))).await,
                401
            );
        }
        assert_eq!(status(sign_in(&sablon, email, PASSWORD)).await, 429);
    }
    assert_eq!(status(sign_in(&sablon, "b@example.com", PASSWORD)).await, 204);
}

#[tokio::test]
async fn a_team_keeps_an_owner_and_whoever_leaves_keeps_no_way_back() {
    let sablon = Sablon::start().await;
    let ours = Team::new(&sablon, "ours").await;
    let owner = ours.member("a@example.com", Role::Owner).await;
    assert_eq!(owner.status(&sablon, Method::POST, "/team/leave", json!({})).await, 409);
    assert_eq!(
        refusal(ours.operator.change_member("a@example.com", Role::Editor).await),
        Code::Conflict
    );
    let promotion = json!({"role": "operator"});
    assert_eq!(
        owner.status(&sablon, Method::PATCH, "/members/a@example.com", promotion).await,
        400
    );

    ours.member("b@example.com", Role::Owner).await;
    let spare = json!({"email": "spare@example.com", "role": "owner"});
    owner.does(&sablon, Method::POST, "/invitations", spare).await;
    owner.does(&sablon, Method::POST, "/tokens", json!({"name": "spare"})).await;
    ours.operator.remove_member("a@example.com").await.unwrap();
    assert!(ours.operator.invitations().await.unwrap().is_empty());
    assert!(ours.operator.keys().await.unwrap().is_empty());
    assert_eq!(owner.status(&sablon, Method::GET, "/projects", json!({})).await, 403);

    let promotion = UserChanges { operator: true };
    assert_eq!(
        refusal(sablon.client.change_user("a@example.com", &promotion).await),
        Code::InvalidRequest
    );
    let user = sablon.client.users().await.unwrap().remove(1);
    assert_eq!([user.email, user.invited_by].map(Option::unwrap), ["a@example.com", "admin"]);
    for (operator, expected) in [(true, 200), (false, 403)] {
        sablon.client.change_user(user.id.as_str(), &UserChanges { operator }).await.unwrap();
        assert_eq!(
            owner.status(&sablon, Method::GET, "/admin/overview", json!({})).await,
            expected
        );
    }
    let shop = ours.project("shop").await;
    assert_eq!(refusal(sablon.client.remove_team("ours").await), Code::Conflict);
    shop.api.remove("shop").await.unwrap();
    sablon.client.remove_team("OURS").await.unwrap();
    assert!(Team::new(&sablon, "ours").await.operator.members().await.unwrap().is_empty());
}

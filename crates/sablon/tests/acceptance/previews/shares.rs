//! Share links and public ports.

use sablon_protocol::{Code, api::NewShare};
use sablon_testbed::{Method, Sablon, eventually};

use super::{App, header, problem, send};

#[tokio::test]
async fn a_link_opens_one_port_until_it_is_revoked_or_expires() {
    let sablon = Sablon::start().await;
    let shop = App::serving(&sablon, "shop").await;
    let other_port = shop.host().replace("3000-", "3001-");
    for expires_in in [None, Some("3s".into())] {
        let new = NewShare { expires_in, ..Default::default() };
        let share = shop.project.api.share(&new).await.unwrap();
        assert!(share.local_only && share.expires_at.is_some());
        let path = share.link.strip_prefix(&shop.preview.url).unwrap();
        let entered = send(shop.anonymous(Method::GET, shop.host(), path)).await;
        let cookie = header(&entered, "set-cookie").split(';').next().unwrap().to_owned();
        let visit = |host: &str, site| {
            shop.anonymous(Method::GET, host, "/")
                .header("cookie", &cookie)
                .header("sec-fetch-site", site)
        };
        assert_eq!(send(visit(shop.host(), "same-origin")).await.status(), 200);
        problem(visit(shop.host(), "same-site"), Code::Forbidden).await;
        problem(visit(&other_port, "same-origin"), Code::Unauthorized).await;
        problem(shop.anonymous(Method::GET, &other_port, path), Code::Unauthorized).await;

        if new.expires_in.is_none() {
            shop.project.api.revoke_share(share.id.as_str()).await.unwrap();
        }
        eventually("it has ended", async || shop.project.api.shares().await.unwrap().is_empty())
            .await;
        problem(visit(shop.host(), "same-origin"), Code::Unauthorized).await;
        problem(shop.anonymous(Method::GET, shop.host(), path), Code::Unauthorized).await;
    }
}

#[tokio::test]
async fn a_public_port_takes_a_webhook_even_while_paused() {
    let sablon = Sablon::start().await;
    let shop = App::serving(&sablon, "shop").await;
    let webhook = || shop.anonymous(Method::POST, shop.host(), "/echo").body("paid");
    let printed = sablon.cli(&["share", "add", "shop", "--public"]).output().await.unwrap().stdout;
    assert_eq!(printed.trim_ascii(), shop.preview.url.as_bytes());
    shop.project.api.pause().await.unwrap();
    assert_eq!(send(webhook()).await.text().await.unwrap(), "paid");

    let id = shop.project.api.shares().await.unwrap().remove(0).id;
    assert!(
        sablon
            .cli(&["share", "revoke", "shop", id.as_str()])
            .output()
            .await
            .unwrap()
            .status
            .success()
    );
    problem(webhook(), Code::Unauthorized).await;
}

//! A newer Sablon takes over from an earlier one.

use std::env;

use sablon_protocol::api::{NewProject, State};
use sablon_testbed::{Method, Sablon};
use serde_json::Value;

use super::{Site, find, named};
use crate::{commands::read_until, publishing::App};

const GUEST: &str = "sha256sum /.sablon/guest";

/// `SABLON_TEST_EARLIER` names a real earlier build, to use in place of a changed copy of this one.
#[tokio::test]
async fn processes_terminals_and_apps_go_on_under_a_binary_with_another_guest() {
    let site = Site::new();
    let earlier = env::var("SABLON_TEST_EARLIER").unwrap_or_else(|_| {
        let change = "s/The guest runs only as PID 1/THE GUEST RUNS ONLY AS PID 1/";
        site.ok(&format!("LC_ALL=C sed '{change}' \"$0\" > earlier; chmod +x earlier"));
        site.text("earlier")
    });
    let sablon = Sablon::with(&[("SABLON_TEST_BINARY", &earlier)]).await;
    let app = App::published(&sablon, "shop").await;
    let (shop, paused) = (&app.project, sablon.project("paused").await);
    let sleep = "sleep 600 >/dev/null 2>&1 & echo -n $!";
    let sleepers = [(shop, shop.run(sleep).await), (&paused, paused.run(sleep).await)];
    paused.api.pause().await.unwrap();
    let terminal = shop.api.create_terminal(&Default::default()).await.unwrap().id;
    let mut attached = shop.api.attach_terminal(&terminal, 0).await.unwrap();
    attached.input.write("KEPT=tea; echo is-$KEPT\r".to_owned()).await.unwrap();
    read_until(&mut attached.output, "is-tea").await;
    let (guest, pid) = (shop.run(GUEST).await, app.get("/pid").await);

    sablon.upgrade().await;

    assert_eq!([shop.state().await, paused.state().await], [State::Running, State::Paused]);
    for (project, pid) in sleepers {
        assert_eq!(project.run(&format!("cat /proc/{pid}/comm")).await, "sleep\n");
    }
    let mut attached = shop.api.attach_terminal(&terminal, 0).await.unwrap();
    attached.input.write("echo still-$KEPT\r".to_owned()).await.unwrap();
    read_until(&mut attached.output, "still-tea").await;
    assert_eq!((shop.run(GUEST).await, app.get("/pid").await), (guest.clone(), pid));

    assert_ne!(sablon.project("newer").await.run(GUEST).await, guest);
    app.publish_edition("two").await.unwrap();
    assert_eq!(app.get("/").await, "two");
    shop.api.restart().await.unwrap();
    assert_ne!(shop.run(GUEST).await, guest);
}

/// The dump is of a database that was served from before there were accounts, with this key.
#[tokio::test]
async fn a_database_with_the_first_nine_migrations_opens_whole() {
    let site = Site::new();
    std::fs::write(site.path("dump"), include_str!("nine_migrations.sql")).unwrap();
    drop(site.serve(&[]).await);
    site.ok("rm data/server/sablon.db*; python3 -c \"import sqlite3
sqlite3.connect('data/server/sablon.db').executescript(open('dump').read())\"
        chown sablon: data/server/sablon.db");
    let sablon = site.serve(&[("SABLON_SECRET_KEY", &"5a".repeat(32))]).await;
    let get = async |path: &str| -> Value {
        let answer = sablon.request(Method::GET, path).send().await.unwrap();
        answer.error_for_status().unwrap().json().await.unwrap()
    };

    assert_eq!(get("/projects").await["items"].as_array().unwrap().len(), 2);
    assert_eq!(get("/projects/shop").await["labels"]["team"], "tea");
    assert!(get("/projects/shop/messages").await.to_string().contains("Tea, then."));
    assert!(get("/projects/shop/versions").await.to_string().contains("first"));
    assert_eq!(get("/projects/shop/apps/web").await["release"], 1);
    assert!(get("/projects/shop/usage").await["running_ms"].as_u64().unwrap() > 0);
    assert!(get("/model").await.to_string().contains("anthropic/"));
    assert_eq!(sablon.client.templates().await.unwrap()[0].name.as_deref(), Some("base"));
    assert!(!find(&sablon, "shop").await.timeline().await.is_empty());
    assert_eq!(find(&sablon, "fresh").await.run("echo $PASSWORD").await, "hunter2\n");
    sablon.project_with(NewProject { starter: "static".parse().ok(), ..named("later") }).await;

    let http = reqwest::Client::builder().no_proxy().build().unwrap();
    let with_key = http.get(format!("{}/v2/sandboxes", sablon.url)).header("x-api-key", E2B_KEY);
    assert_eq!(with_key.send().await.unwrap().status(), 200);
}

const E2B_KEY: &str = "e2b_677024ab0c459eec42b37b4e7c0015f369c1e88456701a5d22d8dbb26744e656";

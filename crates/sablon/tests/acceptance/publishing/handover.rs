//! Traffic moves only to a release that answers, and no request is lost as it does.

use std::{cell::Cell, collections::BTreeSet};

use futures::{StreamExt, future::join_all};
use sablon_protocol::Code;
use sablon_testbed::{Method, Sablon, eventually};
use serde_json::{Value, json};

use super::{App, files_of_apps, refusal, whole};

#[tokio::test]
async fn a_redeploy_under_load_drops_no_request() {
    // The new release needs no second place.
    let sablon = Sablon::with(&[("SABLON_MAX_RUNNING", "1")]).await;
    let app = App::published(&sablon, "shop").await;
    let is_over = Cell::new(false);
    let client = async |(method, path): (Method, &str)| {
        let mut seen = BTreeSet::new();
        loop {
            let is_last = is_over.get();
            let response = app.request(method.clone(), path).send().await.unwrap();
            assert_eq!(response.status(), 200, "{:?}", response.text().await);
            seen.insert(response.text().await.unwrap());
            if is_last {
                return seen;
            }
        }
    };
    let clients = [Method::GET, Method::POST]
        .map(|method| ["/", "/", "/slow", "/slow"].map(|path| (method.clone(), path)));
    let changes = async {
        app.publish_edition("two").await.unwrap();
        assert_eq!(app.get("/").await, "two");
        app.api.roll_back(None).await.unwrap();
        assert_eq!(app.get("/").await, "one");
        app.change(json!({"env": {"A": "b"}})).await.unwrap();
        whole(app.api.download_data().await).await;
        app.write("edition.txt", "three").await;
        app.publish(json!({"exclusive": true})).await;
        is_over.set(true);
    };
    let (seen, ()) = tokio::join!(join_all(clients.into_iter().flatten().map(client)), changes);
    assert!(seen.iter().all(|seen| seen.contains("one") && seen.contains("three")), "{seen:?}");
    assert_eq!(app.history().await, "retired retired live");
    eventually("only the project and the live release run", async || {
        sablon.containers().len() == 2
    })
    .await;
}

#[tokio::test]
async fn a_failed_build_or_start_leaves_the_old_release_serving() {
    let sablon = Sablon::start().await;
    let app = App::published(&sablon, "shop").await;
    let before = (
        app.get("/pid").await,
        files_of_apps(&sablon).lines().filter(|it| !it.ends_with(".log")).count(),
    );

    let failed = app.try_publish(json!({"build": "printf 'no such module' >&2; exit 7"})).await;
    assert!(refusal(failed, Code::BuildFailed).contains("build command failed with code 7"));
    assert!(app.last_build_log().await.contains("\nno such module\n"));
    assert!(
        refusal(app.try_publish(json!({"output": "dist"})).await, Code::BuildFailed)
            .contains("site")
    );

    app.change(json!({"plan": {}})).await.unwrap();
    assert!(refusal(app.publish_edition("crashing").await, Code::ReleaseFailed).contains("code 3"));
    assert!(app.last_build_log().await.contains("crashing is starting"));
    assert!(refusal(app.publish_edition("erring").await, Code::ReleaseFailed).contains("500"));
    refusal(app.change(json!({"env": {"CRASH": "1"}})).await, Code::ReleaseFailed);
    assert_eq!(app.api.get().await.unwrap().env, [""; 0]);
    refusal(app.api.roll_back(Some(4)).await, Code::Conflict);

    assert_eq!(app.history().await, "live failed failed failed failed");
    assert_eq!(
        (
            app.get("/pid").await,
            files_of_apps(&sablon).lines().filter(|it| !it.ends_with(".log")).count()
        ),
        before
    );

    // One that must stop the old release first brings it back.
    app.write("edition.txt", "crashing").await;
    refusal(app.try_publish(json!({"exclusive": true})).await, Code::ReleaseFailed);
    assert_eq!(app.get("/").await, "one");
}

#[tokio::test]
async fn a_build_streams_its_log_and_is_ended_by_a_cancel_a_crash_or_its_projects_removal() {
    let sablon = Sablon::start().await;
    let app = App::published(&sablon, "shop").await;
    let endless = app.request_with(json!({"build": "echo under' 'way; sleep 600"}));
    let begin = async || {
        let number = app.project.api.publish(&endless, false).await.unwrap().number;
        let (mut log, mut read) = (app.api.log(Some(number), true).await.unwrap(), Vec::new());
        while !String::from_utf8_lossy(&read).contains("under way") {
            read.extend(log.bytes.next().await.unwrap().unwrap());
        }
        log
    };
    let is_as_before = async || {
        assert_eq!(app.get("/").await, "one");
        // The project's, the release's, and the one that holds /data.
        assert_eq!((sablon.containers().len(), sablon.volumes().len()), (2, 3));
    };

    let log = begin().await;
    refusal(app.try_publish(Value::Null).await, Code::Conflict);
    app.api.cancel().await.unwrap();
    assert!(log.text().await.unwrap().contains("cancelled"));
    is_as_before().await;

    begin().await;
    sablon.crash("server").await;
    is_as_before().await;
    assert_eq!(app.history().await, "live failed failed");

    begin().await;
    app.project.api.remove("shop").await.unwrap();
    assert_eq!(app.status("/").await, 404);
    assert_eq!(files_of_apps(&sablon), "");
    sablon.leaves_nothing().await;
}

#[tokio::test]
async fn only_the_last_ten_images_are_kept() {
    let sablon = Sablon::start().await;
    let app = App::of(&sablon.project("shop").await, "web").await;
    for edition in 1..=11 {
        app.write("index.html", &edition.to_string()).await;
        app.publish(Value::Null).await;
    }
    assert!(refusal(app.api.roll_back(Some(1)).await, Code::Conflict).contains("too old"));
    app.api.roll_back(Some(2)).await.unwrap();
    assert_eq!(app.get("/").await, "2");
    let count = |part| files_of_apps(&sablon).lines().filter(|it| it.contains(part)).count();
    eventually("one image is unpacked", async || {
        (count("/layers/"), count("index.html")) == (10, 1)
    })
    .await;
}

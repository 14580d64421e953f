//! A published app by itself: its sleep, its variables, its place, its bill and its neighbours.

use rustix::process::{Signal, kill_process};
use sablon_protocol::{
    Code,
    api::{Grouping, Purpose, State, UsageQuery},
};
use sablon_testbed::{Method, Sablon, eventually};
use serde_json::json;

use super::{App, refusal};

impl App {
    async fn reaches(&self, state: State) {
        let is_there = async || self.api.get().await.is_ok_and(|app| app.state == Some(state));
        eventually(&format!("the app is {state}"), is_there).await;
    }
}

#[tokio::test]
async fn it_sleeps_and_any_request_wakes_it_unless_it_is_always_on() {
    let sablon =
        Sablon::with(&[("SABLON_PAUSE_AFTER", "300ms"), ("SABLON_ARCHIVE_AFTER", "1h")]).await;
    let (app, awake) =
        (App::published(&sablon, "shop").await, App::published(&sablon, "blog").await);
    awake.change(json!({"always_on": true})).await.unwrap();
    let pid = app.get("/pid").await;
    app.get("/notes?kept").await;
    app.reaches(State::Paused).await;
    // Such a request would not wake a preview.
    let by_itself = app.request(Method::GET, "/pid").header("sec-fetch-site", "same-origin");
    assert_eq!(by_itself.send().await.unwrap().text().await.unwrap(), pid);

    sablon.serve_again_with(&["--archive-after", "600ms"]).await;
    app.reaches(State::Off).await;
    assert!(
        app.api.log(None, false).await.unwrap().text().await.unwrap().contains("one is starting")
    );
    assert_eq!(app.get("/notes").await, "kept\n");
    assert_eq!(awake.api.get().await.unwrap().state, Some(State::Running));
    for project in [&app.project, &awake.project] {
        project.until("the project is archived", |it| it.archived).await;
    }
    assert_eq!(sablon.archives().len(), 2);
}

#[tokio::test]
async fn it_outlives_a_crash_of_sablon_and_comes_back_after_a_reboot() {
    let sablon = Sablon::start().await;
    let (app, awake) =
        (App::published(&sablon, "shop").await, App::published(&sablon, "blog").await);
    awake.change(json!({"always_on": true})).await.unwrap();
    let pid = app.get("/pid").await;
    app.get("/notes?before").await;
    sablon.crash("machine").await;
    assert_eq!(app.get("/pid").await, pid);
    // The new machine process shares the /data that the old one mounted.
    app.publish_edition("two").await.unwrap();
    app.get("/notes?between").await;

    sablon.kill();
    sablon.containers().into_iter().for_each(|pid| _ = kill_process(pid, Signal::KILL));
    sablon.serve_again().await;
    awake.reaches(State::Running).await;
    assert_eq!(app.get("/").await + &app.get("/notes").await, "twobefore\nbetween\n");
}

#[tokio::test]
async fn it_has_its_own_variables_places_and_lines_in_the_usage() {
    let sablon = Sablon::with(&[("SABLON_MAX_RUNNING", "1")]).await;
    let app = App::published(&sablon, "shop").await;
    assert_eq!(app.project.state().await, State::Running);
    app.change(json!({"dotenv": "A=one\nB=two", "memory_mb": 256})).await.unwrap();
    assert_eq!(app.change(json!({"env": {"A": null}})).await.unwrap().env, ["B"]);
    assert_eq!([app.get("/env?A").await, app.get("/env?B").await], ["", "two"]);
    refusal(app.change(json!({"env": {"1": "a"}})).await, Code::InvalidRequest);
    assert_eq!(app.project.run("echo $B").await, "\n");

    refusal(App::of(&app.project, "other").await.try_publish(json!({})).await, Code::RegionFull);
    let query = UsageQuery { by: Some(Grouping::Project), ..Default::default() };
    let lines = sablon.client.usage(None, &query).await.unwrap().items;
    let lines: Vec<_> = lines.iter().map(|it| (&*it.name, it.purpose)).collect();
    assert_eq!(lines, [Purpose::Sandbox, Purpose::App, Purpose::Build].map(|it| ("shop", it)));
}

#[tokio::test]
async fn the_apps_of_a_project_reach_each_other_by_name_and_no_other() {
    let sablon = Sablon::with(&[("SABLON_PAUSE_AFTER", "500ms")]).await;
    let (web, stranger) =
        (App::published(&sablon, "shop").await, App::published(&sablon, "blog").await);
    web.project.run("mkdir api; cp server.js api; printf back >api/edition.txt").await;
    let api = App::of(&web.project, "api").await;
    api.publish(json!({"folder": "api", "port": 9000, "private": true})).await;
    assert_eq!(api.status("/").await, 404);

    assert_eq!(web.get("/fetch?http://api:9000/").await, "back");
    api.reaches(State::Paused).await;
    assert_eq!(web.get("/fetch?http://api/").await, "back");
    sablon.crash("server").await;
    web.write("api/edition.txt", "newer").await;
    api.publish(json!(null)).await;
    assert_eq!(web.get("/fetch?http://api/").await, "newer");
    stranger
        .write(
            "server.js",
            &include_str!("server.js").replace("=> edition,", "=> fs.readFileSync('/etc/hosts'),"),
        )
        .await;
    stranger.publish(json!(null)).await;
    assert!(!stranger.get("/").await.contains("api"));
}

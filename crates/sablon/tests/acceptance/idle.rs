//! The idle clocks, and the closed list of activity. These tests time nothing: they read from the
//! timeline when the server acted.

use std::time::Duration;

use futures::{TryStreamExt, future::join_all};
use jiff::{SignedDuration, Timestamp};
use sablon_protocol::api::{Cause, NewProject, NewService, NewTerminal, State};
use sablon_testbed::{PATIENCE, Project, Sablon, eventually};
use tokio::time::{sleep, timeout};

use crate::{
    commands::{line, next, read_until},
    power::{count, start_counter},
};

pub(crate) const LIMIT: Duration = Duration::from_millis(1500);
pub(crate) const IMPATIENT: &[(&str, &str)] = &[("SABLON_PAUSE_AFTER", "1500ms")];

/// Waits for the pause, and says when it first began after `since`.
pub(crate) async fn paused_at(project: &Project, since: Timestamp) -> Timestamp {
    assert_eq!(project.reaches(State::Paused).await.cause, Cause::Idle);
    let timeline = project.timeline().await;
    timeline.iter().find(|it| it.at > since && it.sandbox.state == State::Pausing).unwrap().at
}

/// Something that took twice the limit was not cut, and the clock started at its end.
pub(crate) async fn outlasts_the_limit(project: &Project, activity: impl AsyncFnOnce()) {
    project.api.open().await.unwrap();
    let began = Timestamp::now();
    activity().await;
    let idle = paused_at(project, began).await.duration_since(began);
    assert!(idle.unsigned_abs() >= 3 * LIMIT - Duration::from_millis(500), "paused after {idle:?}");
}

#[tokio::test]
async fn an_idle_sandbox_is_paused_and_then_archived_when_it_said() {
    let sablon = Sablon::with(&[IMPATIENT[0], ("SABLON_ARCHIVE_AFTER", "4s")]).await;
    let (shop, off) = (sablon.project("shop").await, sablon.project("off").await);
    off.run("echo kept >note").await;
    off.api.stop().await.unwrap();
    shop.run("echo kept >note").await;
    let view = shop.view().await;
    let (pauses_at, archives_at) = (view.pauses_at.unwrap(), view.archives_at.unwrap());
    assert_eq!(archives_at.duration_since(pauses_at), SignedDuration::from_millis(2500));

    for project in [&shop, &off] {
        let view =
            project.until("it is archived", |it| it.archived && it.operation.is_none()).await;
        assert_eq!((view.state, view.cause, view.archives_at), (State::Off, Cause::Idle, None));
    }
    let timeline = shop.timeline().await;
    let began = |index: usize| timeline[index].at + SignedDuration::from_millis(2);
    assert!(timeline[3].sandbox.state == State::Pausing && began(3) >= pauses_at);
    assert!(timeline[5].sandbox.operation.is_some() && began(5) >= archives_at);
    assert_eq!(shop.run("cat note").await + &off.run("cat note").await, "kept\nkept\n");
}

#[tokio::test]
async fn both_clocks_survive_a_crash() {
    let sablon =
        Sablon::with(&[("SABLON_PAUSE_AFTER", "1h"), ("SABLON_ARCHIVE_AFTER", "5s")]).await;
    let new =
        NewProject { name: "shop".into(), pause_after: Some("2h".into()), ..Default::default() };
    let (shop, blog) = (sablon.project_with(new).await, sablon.project("blog").await);
    shop.run("true").await;
    blog.api.start().await.unwrap();
    blog.api.stop().await.unwrap();
    shop.run("true").await;
    let promised = shop.view().await.pauses_at;
    sleep(Duration::from_secs(3)).await;

    sablon.crash("server").await;
    shop.until("it is as promised", |view| view.pauses_at == promised).await;
    eventually("the other is archived unasked", async || sablon.volumes().len() == 1).await;
    assert!(blog.settled().await.archived);
}

#[tokio::test]
async fn a_crash_does_not_start_the_pause_clock_again() {
    let sablon = Sablon::with(&[("SABLON_PAUSE_AFTER", "12s")]).await;
    let shop = sablon.project("shop").await;
    shop.run("true").await;
    sleep(Duration::from_secs(10)).await;
    let crashed_at = Timestamp::now();
    sablon.crash("server").await;
    let waited = paused_at(&shop, Timestamp::UNIX_EPOCH).await.duration_since(crashed_at);
    assert!(waited < SignedDuration::from_secs(12), "a whole new wait of {waited:?}");
}

#[tokio::test]
async fn commands_terminals_transfers_and_keep_alives_last_as_long_as_they_last() {
    let sablon = Sablon::with(IMPATIENT).await;
    let [command, terminal, download, upload, asked] =
        join_all(["a", "b", "c", "d", "e"].map(|name| sablon.project(name)))
            .await
            .try_into()
            .ok()
            .unwrap();
    download.run("truncate -s 64M large").await;
    tokio::join!(
        outlasts_the_limit(&command, async || _ = command.run("sleep 3").await),
        outlasts_the_limit(&terminal, async || {
            let id = terminal.api.create_terminal(&NewTerminal::default()).await.unwrap().id;
            let mut attached = terminal.api.attach_terminal(id, 0).await.unwrap();
            attached.input.write("echo $((6 * 7)); sleep 3\r").await.unwrap();
            read_until(&mut attached.output, "42").await;
        }),
        outlasts_the_limit(&download, async || {
            let body = download.api.stream_file("large").await.unwrap();
            sleep(2 * LIMIT).await;
            body.try_for_each(async |_| Ok(())).await.unwrap();
        }),
        outlasts_the_limit(&upload, async || {
            let late = futures::stream::once(async {
                sleep(2 * LIMIT).await;
                std::io::Result::Ok("end")
            });
            upload.api.write_file("slow", sablon_client::Body::wrap_stream(late)).await.unwrap();
        }),
        outlasts_the_limit(&asked, async || _ = asked.api.keep_alive(3.0).await.unwrap()),
    );
}

#[tokio::test]
async fn watching_and_polling_neither_prevent_a_pause_nor_undo_it() {
    let sablon = Sablon::with(IMPATIENT).await;
    let shop = sablon.project("shop").await;
    let chatty =
        NewService { command: "while :; do date | tee now; sleep 0.1; done".into(), port: None };
    shop.api.put_service("dev", &chatty).await.unwrap();
    let terminal = shop.api.create_terminal(&NewTerminal::default()).await.unwrap().id;
    // A client that vanishes holds nothing.
    let mut abandoned = shop.api.exec_events(&line("sleep 600")).await.unwrap();
    next(&mut abandoned).await;
    drop(abandoned);

    let poll = async {
        let mut held = Vec::new();
        loop {
            let api = &shop.api;
            let streams = (
                api.events(None),
                api.log("dev", 0, true),
                api.watch(""),
                api.attach_terminal(&terminal, 0),
            );
            held.push(tokio::try_join!(streams.0, streams.1, streams.2, streams.3).unwrap());
            tokio::try_join!(api.services(), api.ports(), api.commands(), api.metrics()).unwrap();
            assert_eq!(api.terminals().await.unwrap().len(), 1);
            sablon.client.usage(Some("shop"), &Default::default()).await.unwrap();
            sleep(Duration::from_millis(200)).await;
        }
    };
    let stays_paused = async {
        shop.reaches(State::Paused).await;
        sleep(LIMIT).await;
    };
    tokio::select! { () = poll => {}, () = stays_paused => {} }
    assert!(!shop.timeline().await.iter().any(|it| it.sandbox.state == State::Waking));
}

#[tokio::test]
async fn work_that_comes_at_the_very_deadline_is_always_done() {
    let sablon = Sablon::with(&[("SABLON_PAUSE_AFTER", "20ms")]).await;
    let shop = sablon.project("shop").await;
    start_counter(&shop).await;
    for round in 1..=300 {
        sleep(Duration::from_micros(16_000 + round % 20 * 400)).await;
        let counted = timeout(PATIENCE, count(&shop)).await;
        assert_eq!(counted.expect("it was not left frozen"), round.to_string());
    }
    let timeline = shop.api.timeline(1000).await.unwrap().items;
    assert!(timeline.iter().filter(|it| it.sandbox.state == State::Paused).count() > 20);
}

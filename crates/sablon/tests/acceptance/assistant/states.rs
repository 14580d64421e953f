//! A message finds the sandbox in any state, and its turn can be undone.

use rustix::process::{Signal, kill_process};
use sablon_protocol::{
    Code,
    api::{Cause, NewProject, State, TurnState},
};
use sablon_testbed::model::{calls, runs, says};
use serde_json::json;
use tokio::time::sleep;

use super::{Scene, outcomes};
use crate::idle::{IMPATIENT, LIMIT, outlasts_the_limit};

#[tokio::test]
async fn a_message_starts_the_sandbox_from_every_state_and_each_turn_can_be_undone() {
    let scene = Scene::new().await;
    let shop = &scene.shop;
    let mut turns = Vec::new();
    for state in ["new", "paused", "off", "archived", "failed"] {
        match state {
            "paused" => _ = shop.api.pause().await.unwrap(),
            "off" => _ = shop.api.stop().await.unwrap(),
            "archived" => _ = shop.api.archive().await.unwrap(),
            "failed" => {
                kill_process(scene.sablon.containers()[0], Signal::KILL).unwrap();
                shop.reaches(State::Failed).await;
            }
            _ => {}
        }
        let note = runs(&format!("echo {state} | tee -a note >>$DATA_DIR/rows"));
        turns.push(scene.done(state, [note, says("Noted.")]).await.status);
        assert_eq!(shop.view().await.cause, Cause::Assistant);
    }
    assert!(!scene.model.last_request().contains("may have changed since"));

    shop.api.restore_version(turns[2].before.as_ref().unwrap()).await.unwrap();
    assert_eq!(shop.run("cat note; wc -l <$DATA_DIR/rows").await, "new\npaused\n5\n");
    scene.done("And now?", [says("I see.")]).await;
    assert!(scene.model.last_request().contains("may have changed since"));
    shop.api.restore_version(turns[4].after.as_ref().unwrap()).await.unwrap();
    assert_eq!(shop.run("wc -l <note").await, "5\n");
}

#[tokio::test]
async fn running_out_of_memory_rebuilds_the_sandbox_a_few_times() {
    let scene = Scene::with(&[], NewProject { memory_mb: Some(96), ..Default::default() }).await;
    let (glutton, read) = (runs("tail /dev/zero"), calls("read_file", json!({"path": "note"})));
    let script = [runs("echo kept >note"), glutton.clone(), read, says("Lighter.")];
    let turn = scene.done("Build", script).await;
    let [_, killed, kept] = outcomes(&turn)[..] else { panic!("{turn:#?}") };
    assert!(killed.contains("96 MB") && killed.contains("rebuilt"), "{killed}");
    assert_eq!(kept, "1\tkept\n");

    let turn = scene.turn("Insist", vec![glutton; 4]).await;
    assert_eq!(turn.status.failure.unwrap().reason, Code::OutOfMemory);
    assert_eq!(scene.shop.state().await, State::Failed);
}

#[tokio::test]
async fn a_full_region_fails_the_turn_with_that_reason() {
    let scene = Scene::with(&[("SABLON_MAX_RUNNING", "1")], NewProject::default()).await;
    scene.sablon.project("blog").await.run("true").await;
    let status = scene.turn("Hello", []).await.status;
    assert_eq!(
        (status.state, status.failure.unwrap().reason),
        (TurnState::Failed, Code::RegionFull)
    );
}

#[tokio::test]
async fn a_turn_is_activity_while_the_model_thinks() {
    let scene = Scene::with(IMPATIENT, NewProject::default()).await;
    outlasts_the_limit(&scene.shop, async || {
        let following = scene.begin("Think", []).await;
        sleep(2 * LIMIT).await;
        scene.model.will([says("Done.")]);
        assert_eq!(following.end().await.status.state, TurnState::Done);
    })
    .await;
}

//! However a job ends, its code is gone by the time that it is said to have ended.

use sablon_client::ProjectClient;
use sablon_protocol::api::JobState;
use sablon_testbed::{
    eventually,
    model::{ScriptedModel, calls, refuses, runs},
};
use serde_json::json;

use super::{MARKER, Scene, both, reaches};

/// A job whose agent has read and copied the marker, and whose build has printed it and goes on.
async fn in_mid_build(scene: &Scene, model: &ScriptedModel, name: &str) -> ProjectClient {
    let slow = json!({"name": "web", "folder": "shop", "install": "install -D NOTES node_modules/notes", "build": "cat NOTES; sleep 600", "start": "true"});
    let copy = runs("tee /data/copy /tmp/copy <shop/NOTES");
    model.will([copy, calls("deploy", json!({"services": [slow]}))]);
    let project = scene.deploy(both(name)).await;
    let has_printed = async || match project.app("web").log(Some(1), false).await {
        Ok(log) => log.text().await.unwrap().contains(MARKER),
        Err(_) => false,
    };
    eventually("the build has printed the marker", has_printed).await;
    project
}

#[tokio::test]
async fn cancelling_pausing_or_removing() {
    let (scene, model) = Scene::with_model(&[]).await;
    let project = in_mid_build(&scene, &model, "cancelled").await;
    assert_eq!(project.cancel_job().await.unwrap().state, JobState::Cancelled);
    scene.keeps_nothing();

    let project = in_mid_build(&scene, &model, "paused").await;
    project.pause().await.unwrap();
    reaches(&project, JobState::Cancelled).await;
    scene.keeps_nothing();

    in_mid_build(&scene, &model, "removed").await.remove("removed").await.unwrap();
    scene.keeps_nothing();

    scene.deploy(both("at once")).await.cancel_job().await.unwrap();
    scene.keeps_nothing();
    scene.sablon.leaves_nothing().await;
}

#[tokio::test]
async fn a_crash_of_ours() {
    let (scene, model) = Scene::with_model(&[]).await;
    for role in ["server", "machine"] {
        let project = in_mid_build(&scene, &model, role).await;
        scene.sablon.crash(role).await;
        let job = reaches(&project, JobState::Failed).await;
        assert!(job.failure.unwrap().message.contains("restarted"));
        scene.keeps_nothing();
    }
    scene.sablon.leaves_nothing().await;
}

#[tokio::test]
async fn a_backup_in_mid_job_has_none_of_the_code() {
    let site = crate::operating::Site::new();
    let (scene, model) = Scene::with_model(&[]).await;
    in_mid_build(&scene, &model, "shop").await;
    let backup = scene.sablon.cli(&["backup", "-"]).output().await.unwrap();
    assert!(backup.status.success() && !scene.files_with(MARKER).is_empty());
    let contents = zstd::decode_all(&backup.stdout[..]).unwrap();
    assert!(!String::from_utf8_lossy(&contents).contains(MARKER));
    std::fs::write(site.path("backup"), backup.stdout).unwrap();
    assert!(site.ok("sablon restore backup").contains("(0 volumes, 0 archives, 0 images)"));

    let sablon = site.serve(&[]).await;
    reaches(&sablon.client.project("shop"), JobState::Failed).await;
}

#[tokio::test]
async fn a_model_that_fails() {
    let (scene, model) = Scene::with_model(&[]).await;
    model.will([runs("cat shop/NOTES"), refuses(402, "No credit")]);
    let job = reaches(&scene.deploy(both("shop")).await, JobState::Failed).await;
    assert!(job.failure.unwrap().message.contains("No credit"));
    scene.keeps_nothing();
}

#[tokio::test]
async fn the_time_limit() {
    let (scene, model) = Scene::with_model(&[("SABLON_JOB_TIMEOUT", "25s")]).await;
    model.will([runs("cat shop/NOTES")]);
    let job = reaches(&scene.deploy(both("shop")).await, JobState::Failed).await;
    assert!(job.failure.unwrap().message.contains("after 25s"));
    assert!(model.last_request().contains(MARKER));
    scene.keeps_nothing();
}

//! An app's `/data`: what it survives, and its download and restore.

use std::fs;

use sablon_protocol::Code;
use sablon_testbed::{Sablon, eventually};

use super::{App, refusal, whole};
use crate::network::world::sh;

#[tokio::test]
async fn data_survives_releases_rollback_unpublishing_and_the_sandbox() {
    let sablon = Sablon::start().await;
    let app = App::published(&sablon, "shop").await;
    app.project.run("echo sandbox >/data/notes").await;
    app.get("/notes?first").await;
    app.publish_edition("two").await.unwrap();
    app.get("/notes?second").await;
    app.api.roll_back(None).await.unwrap();
    app.project.api.delete("shop").await.unwrap();
    assert_eq!(app.get("/notes").await, "first\nsecond\n");

    assert_eq!(app.api.unpublish().await.unwrap().release, None);
    assert_eq!(app.status("/").await, 404);
    eventually("nothing runs", async || sablon.containers().is_empty()).await;
    assert_eq!(app.api.roll_back(None).await.unwrap().number, 2);
    assert_eq!(app.get("/notes").await, "first\nsecond\n");

    refusal(app.api.remove("shop").await, Code::ConfirmationRequired);
    app.api.remove("web").await.unwrap();
    sablon.leaves_nothing().await;
}

#[tokio::test]
async fn data_is_downloaded_and_restored_and_a_bad_zip_changes_nothing() {
    let sablon = Sablon::start().await;
    let app = App::published(&sablon, "shop").await;
    app.get("/notes?kept").await;
    let (pid, saved) = (app.get("/pid").await, whole(app.api.download_data().await).await);
    assert_eq!(app.get("/pid").await, pid);
    let folder = tempfile::tempdir().unwrap();
    let here = |script: &str| sh(&format!("cd {}; {script}", folder.path().display()));
    fs::write(folder.path().join("saved.zip"), &saved).unwrap();
    assert_eq!(here("unzip -p saved.zip data/notes"), "kept\n");
    let zip_of = |text: &str| {
        here(&format!(
            "rm -f own.zip; echo {text} >notes; echo {{}} >package.json; zip -q own.zip notes package.json"
        ));
        fs::read(folder.path().join("own.zip")).unwrap()
    };

    app.get("/notes?later").await;
    refusal(app.api.restore_data(saved.clone(), "").await, Code::ConfirmationRequired);
    for bad in [&saved[..saved.len() - 9], b"not a zip"] {
        let why = refusal(app.api.restore_data(bad.to_vec(), "web").await, Code::InvalidRequest);
        assert!(why.ends_with("Nothing has been changed."), "{why}");
    }
    refusal(app.api.restore_data(zip_of("poison"), "web").await, Code::ReleaseFailed);
    assert_eq!(app.get("/notes").await, "kept\nlater\n");

    app.api.restore_data(saved, "web").await.unwrap();
    assert_eq!(app.get("/notes?again").await, "kept\nagain\n");
    app.api.restore_data(zip_of("mine"), "web").await.unwrap();
    assert_eq!(app.get("/notes?too").await, "mine\ntoo\n");
    eventually("the other volumes are gone", async || sablon.volumes().len() == 3).await;
}

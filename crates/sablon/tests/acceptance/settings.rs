//! A project's settings.

use std::fs;

use sablon_protocol::{
    Code,
    api::{NewProject, ProjectChanges, State},
};
use sablon_testbed::Sablon;

use crate::commands::refusal;

#[tokio::test]
async fn a_new_size_keeps_the_files_and_one_that_is_too_small_changes_nothing() {
    let sablon = Sablon::start().await;
    let new = NewProject { name: "shop".into(), disk_mb: Some(128), ..Default::default() };
    let shop = sablon.project_with(new).await;
    shop.run("head -c 60M /dev/urandom >noise; md5sum noise >sum").await;
    let size = |memory_mb, disk_mb| ProjectChanges { memory_mb, disk_mb, ..Default::default() };

    assert_eq!(
        shop.api.change(&size(Some(256), Some(1024))).await.unwrap().sandbox.state,
        State::Running
    );
    shop.run("md5sum -c sum && head -c 300M /dev/zero >more && rm more").await;
    let limit = shop.exec("cd /sys/fs/cgroup; cat memory.max memory/memory.limit_in_bytes").await;
    assert_eq!(limit.stdout, "268435456\n");

    let too_small = ProjectChanges { name: Some("other".into()), ..size(None, Some(32)) };
    assert_eq!(refusal(shop.api.change(&too_small).await), Code::InvalidRequest);
    shop.api.pause().await.unwrap();
    let shrunk = shop.api.change(&size(None, Some(300))).await.unwrap();
    assert_eq!((&*shrunk.name, shrunk.sandbox.state), ("shop", State::Off));
    shop.run("md5sum -c sum && ! head -c 300M /dev/zero >more").await;
}

#[tokio::test]
async fn a_name_can_change_to_any_that_is_free() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    sablon.project("blog").await;
    let rename = async |name: &str| {
        shop.api.change(&ProjectChanges { name: Some(name.into()), ..Default::default() }).await
    };
    assert_eq!(refusal(rename("BLOG").await), Code::AlreadyExists);
    assert_eq!(refusal(rename("a/b").await), Code::InvalidRequest);
    assert_eq!(rename("Café").await.unwrap().name, "Café");
    assert_eq!(sablon.client.project("café").get().await.unwrap().id, shop.id);
}

#[tokio::test]
async fn variables_come_from_a_dotenv_and_are_stored_encrypted() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    let file = tempfile::NamedTempFile::new().unwrap();
    let text = "\u{feff}# Keys\r\nKEY='hunter2$HOME'\r\nPLACE=café\r\n";
    fs::write(&file, Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes))).unwrap();
    let set = sablon
        .cli(&["set", "shop", "--json", "--env-file"])
        .arg(file.path())
        .output()
        .await
        .unwrap();
    assert!(
        set.status.success() && !String::from_utf8_lossy(&set.stdout).contains("hunter2"),
        "{set:?}"
    );
    assert_eq!(shop.run("echo $KEY $PLACE").await, "hunter2$HOME café\n");

    for stored in ["sablon.db", "sablon.db-wal"] {
        let bytes = fs::read(sablon.data_dir().join("server").join(stored)).unwrap();
        assert!(!String::from_utf8_lossy(&bytes).contains("hunter2"));
    }
    sablon.serve_again_with(&["--secret-key", &"ab".repeat(32)]).await;
    let refused = shop.api.restart().await.unwrap_err().to_string();
    assert!(refused.contains("KEY was encrypted with another secret key"), "{refused}");
    sablon.serve_again().await;
    assert_eq!(shop.run("echo $PLACE").await, "café\n");
}

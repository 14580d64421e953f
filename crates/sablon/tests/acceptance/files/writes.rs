//! Writing a file: whole or not at all.

use std::io;

use futures::{SinkExt, channel::mpsc, future::join_all};
use sablon_client::Body;
use sablon_protocol::{
    Code,
    api::{NewProject, State},
};
use sablon_testbed::{Project, Sablon, eventually, on_gvisor};

use super::tree;
use crate::commands::refusal;

async fn used_mib(project: &Project) -> u64 {
    let used = project.run("df -BM --output=used . | tr -dc 0-9").await;
    used.parse().unwrap()
}

#[tokio::test]
async fn any_bytes_under_any_name_come_back() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    let bytes: Vec<u8> = (0..(5 << 20) + 1).map(|offset| (offset % 251) as u8).collect();

    for (path, size) in [
        ("empty", 0),
        ("a b/été?#%2F\\.txt", 300),
        ("-line\nbreak", 1),
        (&"n".repeat(255), 1),
        ("exact", 2 << 20),
        ("large", bytes.len()),
    ] {
        for _made_then_replaced in 0..2 {
            let entry = shop.api.write_file(path, bytes[..size].to_vec()).await.unwrap();
            assert_eq!((&*entry.name, entry.size), (path.rsplit('/').next().unwrap(), size as u64));
        }
        assert!(shop.api.read_file(path).await.unwrap() == bytes[..size], "{path}");
    }
}

#[tokio::test]
async fn new_files_are_the_users_and_old_ones_keep_their_mode_and_owner() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    shop.run(
        "touch run.sh theirs; chmod 750 run.sh; sudo chown 12:34 theirs; sudo chmod 400 theirs",
    )
    .await;

    for path in ["a/b/new", "run.sh", "theirs"] {
        shop.api.write_file(path, "text").await.unwrap();
    }
    let modes = shop.run("stat -c %a:%u:%g a a/b a/b/new run.sh theirs | xargs").await;
    assert_eq!(modes, "755:1000:1000 755:1000:1000 644:1000:1000 750:1000:1000 400:12:34\n");
    assert_eq!(shop.api.read_file("theirs").await.unwrap(), "text");
}

#[tokio::test]
async fn writers_at_once_never_mix() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;

    let write_and_read = async |byte| {
        shop.api.write_file("new/shared", vec![byte; 200_000]).await.unwrap();
        shop.api.read_file("new/shared").await.unwrap()
    };
    for seen in join_all((0..24).map(write_and_read)).await {
        assert!(seen == vec![seen[0]; 200_000]);
    }
    assert_eq!(tree(&shop).await, "new new/shared");
}

#[tokio::test]
async fn an_upload_that_is_cut_changes_nothing() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    shop.api.write_file("kept", "before").await.unwrap();
    let used = used_mib(&shop).await;

    for path in ["kept", "new/file"] {
        let (mut body, parts) = mpsc::channel(1);
        let cut = async {
            body.send(Ok(vec![1; 8 << 20])).await.unwrap();
            eventually("part is on disk", async || used_mib(&shop).await > used + 4).await;
            assert_eq!(shop.api.list_folder("").await.unwrap().items.len(), 1);
            // On gVisor, programs see it under a passing name.
            assert!(on_gvisor() || tree(&shop).await == "kept");
            body.send(Err(io::Error::other("the client broke"))).await.unwrap();
        };
        let (outcome, ()) = tokio::join!(shop.api.write_file(path, Body::wrap_stream(parts)), cut);
        assert!(outcome.is_err());
        eventually("the space is free again", async || used_mib(&shop).await <= used + 1).await;
    }
    assert_eq!(tree(&shop).await, "kept");
    assert_eq!(shop.api.read_file("kept").await.unwrap(), "before");
}

#[tokio::test]
async fn a_full_disk_refuses_the_write_and_keeps_the_old_file() {
    let sablon = Sablon::start().await;
    let small = NewProject { name: "shop".into(), disk_mb: Some(64), ..NewProject::default() };
    let shop = sablon.project_with(small).await;
    shop.api.write_file("kept", "before").await.unwrap();

    assert_eq!(refusal(shop.api.write_file("kept", vec![1; 80 << 20]).await), Code::TooLarge);
    assert_eq!(refusal(shop.api.write_file("kept", vec![1; 63 << 20]).await), Code::DiskFull);
    assert!(shop.exec("cat /dev/zero > filler").await.stderr.contains("No space left"));
    for path in ["kept", "new/file"] {
        assert_eq!(refusal(shop.api.write_file(path, vec![1; 4 << 20]).await), Code::DiskFull);
    }
    assert_eq!(tree(&shop).await, "filler kept");
    assert_eq!(shop.api.read_file("kept").await.unwrap(), "before");
    assert_eq!(shop.state().await, State::Running);

    shop.api.delete_file("filler").await.unwrap();
    shop.api.write_file("kept", vec![1; 4 << 20]).await.unwrap();
}

#[tokio::test]
async fn a_file_larger_than_the_sandboxs_memory_streams_both_ways() {
    const SIZE: usize = 160 << 20;
    let sablon = Sablon::start().await;
    let small = NewProject { name: "shop".into(), memory_mb: Some(64), ..NewProject::default() };
    let shop = sablon.project_with(small).await;

    let bytes = vec![7; SIZE];
    shop.api.write_file("large", bytes.clone()).await.unwrap();
    assert!(shop.api.read_file("large").await.unwrap() == bytes);
    assert_eq!(shop.state().await, State::Running);
}

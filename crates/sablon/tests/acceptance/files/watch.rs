//! Watching the workspace for changes.

use futures::StreamExt;
use sablon_client::Stream;
use sablon_protocol::{
    Code,
    api::{Change, ChangeKind},
};
use sablon_testbed::{Project, Sablon, eventually};

use crate::commands::{next, refusal};

/// The changes so far. A marker that comes and goes shows where they end.
async fn so_far(project: &Project, changes: &mut Stream<Change>) -> Vec<String> {
    project.run("mkdir marker; rmdir marker").await;
    let mut seen = Vec::new();
    loop {
        match next(changes).await {
            Change { kind: ChangeKind::Removed, path } if path == "marker" => return seen,
            Change { path, .. } if path == "marker" => {}
            Change { kind, path } => seen.push(format!("{kind:?} {path}")),
        }
    }
}

#[tokio::test]
async fn a_write_is_one_change() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    shop.run("mkdir src").await;
    let changes = &mut shop.api.watch("").await.unwrap();

    for size in [10, 3 << 20] {
        shop.api.write_file("src/app.js", vec![b'x'; size]).await.unwrap();
    }
    shop.api.delete_file("src/app.js").await.unwrap();
    let expected = ["Created src/app.js", "Modified src/app.js", "Removed src/app.js"];
    assert_eq!(so_far(&shop, changes).await, expected);
}

#[tokio::test]
async fn a_watch_follows_new_and_moved_folders_but_not_links_or_dependencies() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    shop.run("mkdir .git; ln -s /data old-link").await;
    let changes = &mut shop.api.watch("").await.unwrap();

    shop.run("mkdir -p a/b; : > a/b/file").await;
    assert!(so_far(&shop, changes).await.contains(&"Created a/b/file".into()));
    shop.run("mv a moved").await;
    let expected = ["Removed a", "Created moved", "Created moved/b", "Created moved/b/file"];
    assert_eq!(so_far(&shop, changes).await, expected);
    shop.run("echo more >> moved/b/file").await;
    assert_eq!(so_far(&shop, changes).await, ["Modified moved/b/file"]);

    shop.run("mkdir node_modules; ln -s /data link").await;
    assert_eq!(so_far(&shop, changes).await, ["Created node_modules", "Created link"]);
    shop.run("touch node_modules/x .git/x /data/x").await;
    assert_eq!(so_far(&shop, changes).await, [""; 0]);
}

#[tokio::test]
async fn a_watch_ends_with_its_folder_or_its_reader() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    shop.run("mkdir src; touch file").await;
    assert_eq!(refusal(shop.api.watch("missing").await), Code::NotFound);
    assert_eq!(refusal(shop.api.watch("file").await), Code::InvalidRequest);

    let mut changes = shop.api.watch("src").await.unwrap();
    shop.run("touch elsewhere; rmdir src").await;
    assert_eq!(next(&mut changes).await, Change { kind: ChangeKind::Removed, path: "src".into() });
    assert!(changes.next().await.is_none());

    let watching = async || shop.run("sudo ls -l /proc/1/fd").await.contains("inotify");
    let changes = shop.api.watch("").await.unwrap();
    assert!(watching().await);
    drop(changes);
    eventually("the watch is released", async || !watching().await).await;
}

#[tokio::test]
async fn changes_that_outrun_the_reader_are_declared_and_the_watch_goes_on() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    shop.api.open().await.unwrap();
    let changes = &mut shop.api.watch("").await.unwrap();

    // Long names soon fill every buffer on the way, and two of them defeat the kernel's merging.
    shop.run(
        r#"exec 3> $(printf %0250d 3) 4> $(printf %0250d 4)
           for _ in $(seq $(($(cat /proc/sys/fs/inotify/max_queued_events) / 2 + 40000)))
           do echo >&3; echo >&4; done; mkdir unseen"#,
    )
    .await;
    while next(changes).await.kind != ChangeKind::Overflow {}
    shop.run(": > unseen/file").await;
    assert_eq!(so_far(&shop, changes).await, ["Created unseen/file"]);
}

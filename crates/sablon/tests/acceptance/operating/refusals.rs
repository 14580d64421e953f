//! What goes wrong around a backup is said, and loses nothing.

use super::{Site, find};

const KEY: &str = "7c0f4e1b7c0f4e1b7c0f4e1b7c0f4e1b7c0f4e1b7c0f4e1b7c0f4e1b7c0f4e1b";

#[tokio::test]
async fn a_bad_backup_a_folder_in_use_or_a_crash_leaves_everything_as_it_was() {
    let (old, new) = (Site::new(), Site::new());
    old.fails("sablon backup early", "holds no installation");
    let sablon = old.serve(&[("SABLON_SECRET_KEY", KEY)]).await;
    for name in ["shop", "archived", "lost"] {
        sablon.project(name).await.run("head -c 1M /dev/urandom > noise; echo kept > note").await;
    }
    let lost = sablon.client.project("lost").archive().await.unwrap();
    old.ok("rm zips/*/*.zip");
    sablon.client.project("archived").archive().await.unwrap();

    old.fails("sablon backup keyless", "SABLON_SECRET_KEY");
    old.fails(
        &format!("SABLON_SECRET_KEY={} sablon backup - > /dev/null", "0".repeat(64)),
        "not the server's",
    );
    let backup = format!("export SABLON_SECRET_KEY={KEY}; sablon backup");
    old.fails(&format!("echo mine > taken; {backup} taken"), "exists already");
    old.fails(&format!("{backup} - > /dev/full"), "No space left");
    let told = old.ok(&format!(
        "{backup} - > {0} && exit 1; stat -c %a {0}; cat taken; ls",
        new.text("whole")
    ));
    assert!(told.starts_with("600\nmine\ncache\ndata\ntaken\nzips\nwarning: archives/"), "{told}");

    let restore = format!("sablon restore {}", new.text("whole"));
    old.fails(&restore, "is serving");
    assert_eq!(find(&sablon, "shop").await.run("cat note").await, "kept\n");
    drop(sablon);
    let files = || old.ok("find data zips -type f ! -name serve.lock -printf '%p %s %T@\n' | sort");
    let before = files();
    old.fails(&restore, "holds an installation");
    old.fails(&format!("SABLON_DATA_DIR=$PWD/other {restore}"), "holds archives");
    assert_eq!(files(), before);
    old.fails(&format!("{backup} unserved"), "Backed up 3 projects");

    new.ok("head -c -1 whole > cut; head -c 900000 whole > half; : > empty; echo text > text
        cp whole changed; printf ???? | dd of=changed bs=1 seek=700000 conv=notrunc");
    for file in ["cut", "half", "changed", "empty", "text"] {
        new.fails(&format!("sablon restore --check {file}"), "damaged or cut short");
        new.fails(&format!("sablon restore {file}"), "damaged or cut short");
    }
    new.fails(&format!("SABLON_SECRET_KEY={} {restore}", "1".repeat(64)), "not the backup's key");
    assert_eq!(new.ok("find data zips -type f"), "data/serve.lock\n");
    new.fails("sablon restore --check whole", "can be restored, but lacks");

    new.fails(&format!("touch backup-unpacked.crash; SABLON_FAULTS=. {restore}"), "Killed");
    new.fails("sablon serve", "was cut off");
    new.ok(&restore);
    let sablon = new.serve(&[]).await;
    for name in ["shop", "archived"] {
        assert_eq!(find(&sablon, name).await.run("cat note").await, "kept\n");
    }
    let refusal = crate::commands::refusal(sablon.client.project(lost.id).start().await);
    assert_eq!(refusal, sablon_protocol::Code::RestoreFailed);
}

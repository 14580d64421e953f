//! Services' logs: bounded, read by offset, and there when the container is not.

use sablon_protocol::{
    Code,
    api::{NewProject, State},
    logs::{SEGMENT_BYTES, SEGMENTS_KEPT},
};
use sablon_testbed::{Sablon, eventually};

use super::{declare, log, logged, status};
use crate::commands::{next, refusal};

#[tokio::test]
async fn a_log_is_followed_from_an_offset_across_containers() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    declare(&shop, "web", "echo >> runs; echo run $(wc -l < runs); sleep 600").await;
    logged(&shop, "web", "run 1", 1).await;
    let before = log(&shop, "web").await;

    let mut followed = shop.api.log("web", before.len() as u64, true).await.unwrap();
    assert_eq!(followed.offset, before.len() as u64);
    shop.api.restart().await.unwrap();
    let mut after = String::new();
    while !after.ends_with("run 2\n") {
        after += str::from_utf8(&next(&mut followed.bytes).await).unwrap();
    }
    assert_eq!(log(&shop, "web").await, before + &after);
    assert_eq!(refusal(shop.api.log("missing", 0, false).await), Code::NotFound);
}

#[tokio::test]
async fn a_log_keeps_its_newest_bytes_and_says_where_they_begin() {
    const FLOOD: u64 = 20 << 20;
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    let command = format!("head -c {FLOOD} /dev/zero; printf end; sleep 600");
    declare(&shop, "web", &command).await;
    let tail = async || shop.api.log("web", FLOOD, false).await.unwrap().text().await.unwrap();
    eventually("the flood is over", async || tail().await.ends_with("\0end")).await;

    let kept = shop.api.log("web", 0, false).await.unwrap();
    let (start, length) = (kept.offset, kept.text().await.unwrap().len() as u64);
    assert!(
        ((SEGMENTS_KEPT - 1) * SEGMENT_BYTES..=SEGMENTS_KEPT * SEGMENT_BYTES).contains(&length)
    );
    assert_eq!(start + length, format!("[sablon] Starting: {command}\nend").len() as u64 + FLOOD);
}

#[tokio::test]
async fn a_log_is_readable_after_the_sandbox_fails() {
    let sablon = Sablon::start().await;
    let small = NewProject { name: "shop".into(), memory_mb: Some(64), ..NewProject::default() };
    let shop = sablon.project_with(small).await;
    declare(&shop, "web", "echo last words; until [ -e go ]; do sleep 0.05; done; tail /dev/zero")
        .await;
    logged(&shop, "web", "last words", 1).await;

    shop.exec("touch go").await;
    eventually("the sandbox has failed", async || shop.state().await == State::Failed).await;
    assert!(log(&shop, "web").await.contains("\nlast words\n"));
    assert_eq!(shop.state().await, State::Failed);
}

#[tokio::test]
async fn a_full_disk_costs_a_service_only_its_output() {
    let sablon = Sablon::start().await;
    let small = NewProject { name: "shop".into(), disk_mb: Some(64), ..NewProject::default() };
    let shop = sablon.project_with(small).await;
    shop.run("mkfifo full freed").await;
    let command = "cat full; head -c 6M /dev/zero; cat freed; echo again; sleep 600";
    declare(&shop, "web", command).await;

    shop.exec("cat /dev/zero > filler; : > full").await;
    // The service opens the second FIFO only once it has got rid of its output.
    shop.run("exec 3> freed; rm filler; sync .").await;
    logged(&shop, "web", "again", 1).await;
    assert!(log(&shop, "web").await.contains("Some output could not be logged"));
    assert_eq!(status(&shop, "web").await.restarts, 0);
}

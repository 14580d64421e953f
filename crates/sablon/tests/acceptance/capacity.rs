//! A machine that is short of places, memory or disk.

use std::fs;

use futures::future::join_all;
use sablon_protocol::{
    Code,
    api::{Cause, ProjectChanges, State, WarningKind},
};
use sablon_testbed::{Project, Sablon, SmallDisk, eventually};

use crate::{
    commands::{line, refusal},
    power::{count, start_counter},
};

#[tokio::test]
async fn the_last_place_goes_to_one_of_twenty_and_paused_sandboxes_take_none() {
    let sablon = Sablon::with(&[("SABLON_MAX_RUNNING", "1")]).await;
    let shop = sablon.project("shop").await;
    start_counter(&shop).await;
    shop.api.pause().await.unwrap();

    let names: Vec<_> = (0..20).map(|number| format!("rival {number}")).collect();
    let rivals = join_all(names.iter().map(|name| sablon.project(name))).await;
    let outcomes = join_all(rivals.iter().map(|rival| rival.api.start())).await;
    let winner = &rivals[outcomes.iter().position(Result::is_ok).unwrap()];
    let refusals: Vec<_> = outcomes.into_iter().filter(Result::is_err).map(refusal).collect();
    assert_eq!(refusals, [Code::RegionFull; 19]);

    assert_eq!(refusal(shop.api.start().await), Code::RegionFull);
    let view = shop.view().await;
    assert_eq!((view.state, view.failure.unwrap().reason), (State::Paused, Code::RegionFull));
    winner.api.restart().await.unwrap();
    winner.api.pause().await.unwrap();
    assert_eq!(count(&shop).await, "1");
}

#[tokio::test]
async fn paused_memory_goes_to_swap_and_comes_back() {
    const HOARD: &str = r#"perl -e '$kept = "x" x (100 << 20); open $mark, ">ready"; sleep 600' \
        >/dev/null 2>&1 & until [ -e ready ]; do sleep 0.05; done"#;
    let sablon = Sablon::with(&[("SABLON_SWAP", "512M")]).await;
    let shop = sablon.project("shop").await;
    start_counter(&shop).await;
    shop.run(HOARD).await;
    let now = async || shop.api.metrics().await.unwrap().now;
    assert!(now().await.memory_bytes > 100 << 20);

    shop.api.pause().await.unwrap();
    eventually("it is in swap", async || now().await.memory_bytes < 20 << 20).await;
    assert!(now().await.swap_bytes > 90 << 20);
    assert_eq!(count(&shop).await, "1");
    shop.run("pgrep -f kept && head -c 300M /dev/zero | tail -c 300M | wc -c").await;

    let file = sablon.data_dir().to_str().unwrap().to_owned();
    drop(sablon);
    assert!(!fs::read_to_string("/proc/swaps").unwrap().contains(&file));
}

#[tokio::test]
async fn short_of_memory_the_longest_paused_goes_first_and_is_told_why() {
    const POLITE: &str = "(trap 'touch saved; exit' TERM; touch a; sleep 600 & wait) >/dev/null 2>&1 & \
                          until [ -e a ]; do :; done";
    let sablon = Sablon::start().await;
    let [old, young, busy] =
        [sablon.project("old").await, sablon.project("young").await, sablon.project("busy").await];
    for project in [&old, &young] {
        project.run(POLITE).await;
        project.api.pause().await.unwrap();
    }
    start_counter(&busy).await;

    sablon.serve_again_with(&["--memory-floor", "100000G"]).await;
    assert_eq!(young.reaches(State::Off).await.cause, Cause::MemoryShortage);
    let turned_off = async |it: &Project| it.timeline().await.pop().unwrap().at;
    assert!(old.state().await == State::Off && turned_off(&old).await < turned_off(&young).await);
    assert_eq!(count(&busy).await, "1");

    assert_eq!(
        old.api.open().await.unwrap().sandbox.warnings[0].kind,
        WarningKind::TurnedOffForMemory
    );
    old.run("ls saved").await;
}

#[tokio::test]
async fn a_host_that_fills_pauses_the_writer_and_loses_no_file() {
    let disk = SmallDisk::of("1500M");
    let data_dir = disk.path().join("data");
    let sablon = Sablon::with(&[
        ("SABLON_DATA_DIR", data_dir.to_str().unwrap()),
        ("SABLON_DISK_FLOOR", "500M"),
    ])
    .await;
    let (shop, calm) = (sablon.project("shop").await, sablon.project("calm").await);
    shop.run("echo kept >note").await;
    start_counter(&calm).await;

    let flood = line("for _ in $(seq 300); do head -c 10M /dev/urandom >>flood; done");
    assert_eq!(refusal(shop.api.exec(&flood).await), Code::DiskFull);
    let view = shop.view().await;
    assert_eq!((view.state, view.warnings[0].kind), (State::Paused, WarningKind::PausedForDisk));
    assert_eq!(count(&calm).await, "1");

    let stranger = disk.fill();
    eventually("nothing resumes", async || {
        let is_refused = shop.api.start().await.is_err_and(|it| it.code() == Some(Code::DiskFull));
        is_refused || shop.api.pause().await.is_err()
    })
    .await;
    assert_eq!(refusal(shop.api.archive().await), Code::DiskFull);
    assert_eq!(shop.state().await, State::Paused);

    fs::remove_file(stranger).unwrap();
    fs::remove_file(disk.ballast()).unwrap();
    eventually("it resumes", async || shop.api.start().await.is_ok()).await;
    shop.run("md5sum flood >sum; sync").await;
    // A resize works on a copy, for which there is no room.
    let disk_of = |size| ProjectChanges { disk_mb: Some(size), ..Default::default() };
    let failure = shop.api.change(&disk_of(20_000)).await.unwrap().sandbox.failure.unwrap();
    assert!(failure.message.contains("disk is nearly full"), "{failure:?}");
    shop.api.change(&disk_of(10_240)).await.unwrap();
    assert_eq!(
        shop.run("md5sum --quiet -c sum && rm flood sum && cat note; ls").await,
        "kept\nnote\n"
    );
}

#[tokio::test]
async fn an_archive_that_does_not_fit_leaves_the_files_where_they_are() {
    let disk = SmallDisk::of("300M");
    let archives = disk.path().join("archives");
    let sablon =
        Sablon::with(&[("SABLON_ARCHIVE_URL", &format!("file://{}", archives.display()))]).await;
    let shop = sablon.project("shop").await;
    start_counter(&shop).await;
    shop.run("head -c 120M /dev/urandom >noise; md5sum noise >sum").await;

    assert_eq!(refusal(shop.api.archive().await), Code::DiskFull);
    let view = shop.view().await;
    assert_eq!(
        (view.state, view.archived, view.warnings[0].kind),
        (State::Paused, false, WarningKind::ArchiveFailed)
    );
    assert_eq!(count(&shop).await, "1");

    fs::remove_file(disk.ballast()).unwrap();
    assert_eq!(shop.api.archive().await.unwrap().sandbox.warnings, []);
    shop.run("md5sum -c sum").await;
}

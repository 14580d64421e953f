//! A full disk, a crash, and several at once.

use futures::future::join_all;
use sablon_protocol::{Code, api::NewProject};
use sablon_testbed::Sablon;

use super::{listing, save_after};
use crate::{archives::steps::at_every_step, commands::refusal};

#[tokio::test]
async fn on_a_full_disk_nothing_changes_and_removing_a_version_makes_room() {
    let sablon = Sablon::start().await;
    let new = NewProject { name: "shop".into(), disk_mb: Some(64), ..NewProject::default() };
    let shop = sablon.project_with(new).await;
    let heavy = save_after(&shop, "echo one >a; head -c 8M /dev/urandom >z").await;
    let light = save_after(&shop, "echo two >a; rm z").await;
    shop.run("head -c 3M /dev/urandom >room; sync; cat /dev/zero >/data/fill; rm room; sync").await;

    let before = listing(&shop).await;
    assert_eq!(refusal(shop.api.restore_version(&heavy.id).await), Code::DiskFull);
    assert_eq!(listing(&shop).await, before);
    shop.run("sync; head -c 2M /dev/urandom >b; sync").await;
    assert_eq!(refusal(shop.api.save_version("").await), Code::DiskFull);
    assert_eq!(shop.api.versions().await.unwrap()[0], light);

    shop.run("cat /dev/zero >>/data/fill; sync").await;
    shop.api.remove_version(&heavy.id).await.unwrap();
    assert_eq!(shop.api.save_version("").await.unwrap().changed, 1);
}

#[tokio::test]
async fn a_crash_at_any_step_of_going_back_loses_nothing() {
    at_every_step(
        3,
        async |shop| {
            shop.api.save_version("first").await.unwrap();
            shop.run("echo unsaved >code").await;
        },
        async |shop| {
            let first = shop.api.versions().await.unwrap().remove(0);
            shop.api.restore_version(&first.id).await.is_ok()
        },
        async |_, shop| {
            let first = shop.api.versions().await.unwrap().pop().unwrap();
            shop.api.restore_version(&first.id).await.unwrap();
            assert_eq!(shop.run("cat code").await, "code\n");
            let present = shop.api.versions().await.unwrap().into_iter().rev().nth(1).unwrap();
            shop.api.restore_version(&present.id).await.unwrap();
            assert_eq!(shop.run("cat code /data/rows").await, "unsaved\nrows\n");
        },
    )
    .await;
}

#[tokio::test]
async fn saves_at_once_make_one_version() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    shop.run("echo a >a").await;
    shop.api.pause().await.unwrap();
    let saved = join_all((0..8).map(|_| shop.api.save_version(""))).await;
    let versions = shop.api.versions().await.unwrap();
    assert!(saved.into_iter().all(|version| versions == [version.unwrap()]), "{versions:?}");
}

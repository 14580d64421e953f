//! An archive that is missing or damaged, and the ways back.

use std::{fs, path::PathBuf, time::Duration};

use sablon_protocol::{
    Code,
    api::{State, WarningKind},
};
use sablon_testbed::{Project, Sablon};
use tokio::time::sleep;

use super::download;
use crate::commands::{line, refusal};

/// With its archive, and the archive's bytes. The noise takes up most of them.
async fn archived(sablon: &Sablon) -> (Project, PathBuf, Vec<u8>) {
    let shop = sablon.project("shop").await;
    shop.run("echo code >code; head -c 1M /dev/urandom >/data/noise").await;
    shop.api.archive().await.unwrap();
    let zip = sablon.archives().remove(0);
    let bytes = fs::read(&zip).unwrap();
    (shop, zip, bytes)
}

fn with_one_byte_changed(zip: &[u8]) -> Vec<u8> {
    let mut changed = zip.to_vec();
    changed[zip.len() / 2] ^= 1;
    changed
}

#[tokio::test]
async fn a_broken_archive_is_left_untouched_and_the_project_never_opens_empty() {
    let sablon =
        Sablon::with(&[("SABLON_PAUSE_AFTER", "1s"), ("SABLON_ARCHIVE_AFTER", "1s")]).await;
    let (shop, zip, whole) = archived(&sablon).await;
    for broken in
        [None, Some(whole[..whole.len() / 2].to_vec()), Some(with_one_byte_changed(&whole))]
    {
        broken.as_ref().map_or_else(|| fs::remove_file(&zip), |it| fs::write(&zip, it)).unwrap();
        assert_eq!(refusal(shop.api.exec(&line("ls")).await), Code::RestoreFailed);

        // Long enough for both idle clocks.
        sleep(Duration::from_millis(1500)).await;
        let view = shop.api.open().await.unwrap().sandbox;
        assert_eq!((view.state, view.archived), (State::Failed, true));
        assert!(view.failure.unwrap().message.contains("take what can be read"));
        assert!(fs::read(&zip).ok() == broken && sablon.archives().len() <= 1);
        assert_eq!(sablon.volumes().len(), 0);
    }

    shop.api.archive().await.unwrap();
    assert_eq!(refusal(shop.api.restart().await), Code::RestoreFailed);
    fs::write(&zip, whole).unwrap();
    assert_eq!(shop.run("cat code; wc -c </data/noise").await, "code\n1048576\n");
}

#[tokio::test]
async fn a_salvage_takes_what_can_be_read_and_lists_the_rest() {
    let sablon = Sablon::start().await;
    let (shop, zip, whole) = archived(&sablon).await;
    assert_eq!(refusal(shop.api.salvage().await), Code::Conflict);
    fs::write(&zip, with_one_byte_changed(&whole)).unwrap();
    assert_eq!(refusal(shop.api.start().await), Code::RestoreFailed);

    let salvaged = shop.api.salvage().await.unwrap();
    assert_eq!(salvaged.sandbox.warnings[0].kind, WarningKind::FilesLost);
    assert_eq!(salvaged.archive.unwrap().lost, ["data/noise"]);
    assert_eq!(shop.run("cat code; ls /data").await, "code\n");
    assert!(fs::read(&zip).unwrap() == with_one_byte_changed(&whole));
}

#[tokio::test]
async fn a_supplied_zip_stands_in_for_a_lost_archive() {
    let sablon = Sablon::start().await;
    let (shop, zip, _) = archived(&sablon).await;
    let backup = download(&shop).await;
    assert_eq!(refusal(shop.api.supply(backup.clone(), false).await), Code::Conflict);
    fs::remove_file(zip).unwrap();
    assert_eq!(refusal(shop.api.start().await), Code::RestoreFailed);

    assert_eq!(refusal(shop.api.supply("not a zip", false).await), Code::RestoreFailed);
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("backup.zip"), backup).unwrap();
    let mut recover = sablon.cli(&["recover", "shop", "--zip", "backup.zip"]);
    assert!(recover.current_dir(&folder).output().await.unwrap().status.success());
    assert_eq!(shop.run("cat code").await, "code\n");
}

#[tokio::test]
async fn a_missing_volume_never_opens_empty_and_the_older_archive_is_a_choice() {
    let sablon = Sablon::start().await;
    let (shop, ..) = archived(&sablon).await;
    shop.run("echo newer >code").await;
    shop.api.stop().await.unwrap();
    let (volume, elsewhere) = (sablon.volumes().remove(0), sablon.data_dir().join("elsewhere"));
    fs::rename(&volume, &elsewhere).unwrap();

    assert_eq!(refusal(shop.api.start().await), Code::RestoreFailed);
    assert_eq!(refusal(shop.api.archive().await), Code::RestoreFailed);
    fs::rename(&elsewhere, &volume).unwrap();
    let warnings = shop.api.salvage().await.unwrap().sandbox.warnings;
    assert!(warnings.iter().any(|it| it.message.contains("Later changes are not in them")));
    assert_eq!(shop.run("cat code").await, "code\n");

    // The newer volume had come back, and is still there for an operator.
    shop.api.stop().await.unwrap();
    fs::rename(volume.with_extension("aside"), &volume).unwrap();
    assert_eq!(shop.run("cat code").await, "newer\n");
}

#[tokio::test]
async fn a_volume_with_errors_is_checked_before_it_is_archived() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    shop.run("echo code >code; echo adrift >orphan").await;
    shop.api.stop().await.unwrap();
    let volume = sablon.volumes().remove(0);
    for damage in ["unlink /workspace/orphan", "set_super_value state 2"] {
        let mut debugfs = std::process::Command::new("flock");
        debugfs.arg(&volume).args(["debugfs", "-w", "-R", damage]).arg(&volume);
        assert!(debugfs.output().unwrap().status.success());
    }

    shop.api.archive().await.unwrap();
    assert_eq!(shop.run("cat code lost+found-*/*").await, "code\nadrift\n");
}

#[tokio::test]
async fn a_full_region_does_not_hide_a_failed_restore() {
    let sablon = Sablon::with(&[("SABLON_MAX_RUNNING", "1")]).await;
    let (shop, zip, whole) = archived(&sablon).await;
    fs::remove_file(zip).unwrap();
    assert_eq!(refusal(shop.api.start().await), Code::RestoreFailed);

    let blog = sablon.project("blog").await;
    blog.api.start().await.unwrap();
    assert_eq!(refusal(shop.api.supply(whole.clone(), false).await), Code::RegionFull);
    blog.api.pause().await.unwrap();
    shop.api.supply(whole, false).await.unwrap();
}

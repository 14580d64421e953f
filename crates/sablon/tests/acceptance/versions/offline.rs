//! What is too slow, or too brief, to bring about through the API. The worker's own code runs here,
//! on a folder.

use std::{
    fs::{self, File},
    io::Cursor,
    os::fd::AsFd,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use jiff::{SignedDuration, Timestamp};
use sablon_protocol::{
    Id,
    api::{NewProject, Version, VersionKind},
    archive::Progress,
    code::Saved,
};
use sablon_testbed::Sablon;
use sablon_workspace::{pack, versions};
use tempfile::TempDir;

use super::save_after;
use crate::network::world::sh;

struct Volume(TempDir, File);

impl Volume {
    fn new() -> Self {
        // In memory, where a sync costs nothing.
        let folder = tempfile::tempdir_in("/dev/shm").unwrap();
        fs::create_dir(folder.path().join("workspace")).unwrap();
        let top = File::open(&folder).unwrap();
        Self(folder, top)
    }

    fn sh(&self, line: &str) -> String {
        sh(&format!("cd {}/workspace; {line}", self.0.path().display()))
    }

    fn save(&self, kind: VersionKind, second: i64) -> Saved {
        let version = Version {
            id: Id::random(),
            kind,
            label: second.to_string(),
            created_at: Timestamp::UNIX_EPOCH + SignedDuration::from_secs(second),
            parent: None,
            current: true,
            files: 0,
            changed: 0,
            too_large: Vec::new(),
        };
        versions::save(self.1.as_fd(), &[], version, None, false, &|_| {}).unwrap().unwrap()
    }
}

const STATE: &str = "grep -r '' . | sort";

#[test]
fn going_back_cut_off_after_any_file_leaves_whole_files_and_both_versions() {
    for cut in 1.. {
        let volume = Volume::new();
        volume.sh("mkdir folder; echo old | tee a b file folder/c");
        let (old, as_old) = (volume.save(VersionKind::Manual, 0), volume.sh(STATE));
        volume.sh("rm -r file folder; mkdir file; echo new | tee a b d folder file/e");
        let (new, as_new) = (volume.save(VersionKind::Manual, 1), volume.sh(STATE));

        let crash = |progress: Progress| assert_ne!(progress.done, cut, "cut off");
        let restore = || versions::restore(volume.1.as_fd(), &new.tree, &old, &[], &crash);
        if catch_unwind(AssertUnwindSafe(restore)).is_ok() {
            return assert!(cut > 10, "it was cut off at only {cut} places");
        }
        let mixed = volume.sh(STATE);
        assert!(mixed.lines().all(|it| as_old.contains(it) || as_new.contains(it)), "{mixed}");
        for (wanted, expected) in [(&new, &as_new), (&old, &as_old)] {
            let present = volume.save(VersionKind::BeforeRestore, 2);
            versions::restore(volume.1.as_fd(), &present.tree, wanted, &[], &|_| {}).unwrap();
            assert_eq!(volume.sh(STATE), *expected);
        }
    }
}

#[test]
fn a_file_that_is_written_after_the_present_was_saved_is_left_alone() {
    let volume = Volume::new();
    volume.sh("echo old | tee changed gone quiet");
    let old = volume.save(VersionKind::Manual, 0);
    volume.sh("rm gone; echo new | tee changed added quiet");
    let (new, has_written) = (volume.save(VersionKind::Manual, 1), AtomicBool::new(false));
    let write = |_| {
        if !has_written.swap(true, Relaxed) {
            volume.sh("echo unsaved | tee changed added gone");
        }
    };
    let kept = versions::restore(volume.1.as_fd(), &new.tree, &old, &[], &write).unwrap();
    assert_eq!(kept, ["added", "changed", "gone"]);
    assert_eq!(volume.sh("cat added changed gone quiet"), "unsaved\nunsaved\nunsaved\nold\n");
}

#[tokio::test]
async fn the_oldest_versions_go_by_themselves_unless_they_were_asked_for() {
    let volume = Volume::new();
    for second in 0..=550 {
        fs::write(volume.0.path().join("workspace/page"), second.to_string()).unwrap();
        volume.save(if second == 0 { VersionKind::Manual } else { VersionKind::AfterTurn }, second);
    }
    let mut zip = Cursor::new(Vec::new());
    pack(volume.1.as_fd(), &[], &mut zip, &|_| {}).unwrap();
    let sablon = Sablon::start().await;
    let new = NewProject { name: "shop".into(), ..NewProject::default() };
    let shop = sablon.existing(sablon.client.import_zip(&new, zip.into_inner()).await.unwrap());

    save_after(&shop, "sudo chown -R user .; echo last >page").await;
    let versions = shop.api.versions().await.unwrap();
    let [.., oldest, asked_for] = &versions[..] else { unreachable!() };
    assert_eq!((versions.len(), &*oldest.label, &*asked_for.label), (502, "51", "0"));
    for version in [oldest, asked_for] {
        shop.api.restore_version(&version.id).await.unwrap();
        assert_eq!(shop.run("cat page").await, version.label);
    }
}

//! What cannot be done is said in plain words.

use std::{
    fs::{self, File},
    io,
    os::fd::{AsFd, OwnedFd},
};

use rustix::{
    fs::{Mode, OFlags, mkdirat, openat},
    mount::{
        FsMountFlags, FsOpenFlags, MountAttrFlags, fsconfig_create, fsconfig_set_string, fsmount,
        fsopen,
    },
};
use sablon_protocol::Code;
use sablon_workspace::{Damage, import, pack, unpack};

use crate::volume::Volume;

fn too_large(volume: &Volume) -> String {
    let error = volume.try_pack(&[]).map(drop).unwrap_err();
    assert_eq!(error.code, Code::TooLarge);
    error.message
}

#[test]
fn a_path_can_be_as_long_as_a_zip_allows() {
    let volume = Volume::empty();
    let mut folder = File::open(volume.path("workspace")).unwrap();
    for len in [255; 255].into_iter().chain([244]) {
        let name = "d".repeat(len);
        mkdirat(&folder, &name, Mode::RWXU).unwrap();
        folder = openat(&folder, &name, OFlags::RDONLY, Mode::empty()).unwrap().into();
    }
    volume.round_trip();
    mkdirat(&folder, "d", Mode::RWXU).unwrap();
    let message = too_large(&volume);
    assert!(message.contains("workspace/ddd") && message.len() < 500, "{message}");
}

#[test]
fn holes_and_hard_links_cannot_make_an_endless_zip() {
    assert!(too_large(&Volume::with("truncate -s 15T vast")).contains("workspace/vast"));
    let linked = Volume::with("fallocate -l 16M 0");
    for link in 1..600 {
        fs::hard_link(linked.path("workspace/0"), linked.path(&format!("data/{link}"))).unwrap();
    }
    assert!(too_large(&linked).contains("hard links"));
}

#[test]
fn a_pack_stops_when_its_output_fails() {
    let volume = Volume::with("head -c 30000000 /dev/urandom >noise");
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    let failure = |out: File| pack(volume.handle().as_fd(), &[], out, &|_| {}).unwrap_err().code;
    assert_eq!(failure(OwnedFd::from(writer).into()), Code::Interrupted);
    assert_eq!(failure(File::options().write(true).open("/dev/full").unwrap()), Code::DiskFull);
}

#[test]
fn a_full_disk_is_not_taken_for_damage() {
    let (zip, _) = Volume::with("seq 400000 >large").pack();
    for damage in [Damage::Refuse, Damage::Salvage] {
        let error = unpack(&zip.open(), small_disk().as_fd(), damage, &|_| {}).unwrap_err();
        assert_eq!(error.code, Code::DiskFull, "{error}");
    }
}

#[test]
fn an_import_may_have_holes_but_not_without_end() {
    let with_hole = |size| {
        let (zip, _) = Volume::with(&format!("truncate -s {size} vast")).pack();
        import(&zip.open(), small_disk().as_fd(), &|_| {})
    };
    assert_eq!(with_hole("1G").unwrap().bytes, 1 << 30);
    let error = with_hole("17G").unwrap_err();
    assert!(error.code == Code::TooLarge && error.message.contains("vast"), "{error}");
}

/// Mounted nowhere, so it goes with its handle.
fn small_disk() -> OwnedFd {
    let tmpfs = fsopen("tmpfs", FsOpenFlags::FSOPEN_CLOEXEC).unwrap();
    fsconfig_set_string(&tmpfs, "size", "1M").unwrap();
    fsconfig_create(&tmpfs).unwrap();
    fsmount(&tmpfs, FsMountFlags::FSMOUNT_CLOEXEC, MountAttrFlags::empty()).unwrap()
}

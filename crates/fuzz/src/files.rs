//! Zips and images' layers, which are unpacked for real. Nothing may appear beside their folder.

use std::{
    fs::{self, File},
    io::Write,
    os::fd::AsFd,
    path::Path,
    sync::LazyLock,
};

use sablon_cache::Cache;
use sablon_protocol::Env;
use sablon_workspace::{Damage, import, pack, read_log, unpack, verify};

pub fn zip(data: &[u8]) {
    let mut zip = tempfile::tempfile().expect("there is room");
    zip.write_all(data).expect("there is room");
    _ = verify(&zip, &|_| {});
    for is_an_import in [true, false] {
        let around = tempfile::tempdir().expect("there is room");
        let volume = empty_volume(&around.path().join("volume"));
        let unpacked = match is_an_import {
            true => import(&zip, volume.as_fd(), &|_| {}).is_ok(),
            false => unpack(&zip, volume.as_fd(), Damage::Salvage, &|_| {}).is_ok(),
        };
        assert_eq!(names_in(around.path()), ["volume"]);
        if unpacked && data.len().is_multiple_of(4) {
            // What came in can be archived, and read back.
            let again = tempfile::tempfile().expect("there is room");
            if pack(volume.as_fd(), &[], &again, &|_| {}).is_ok() {
                verify(&again, &|_| {}).expect("our own zip is whole");
            }
        }
    }
    _ = read_log(zip, &"dev".parse().expect("a valid name"), 0);
}

pub fn layer(data: &[u8]) {
    static CACHE: LazyLock<Cache> =
        LazyLock::new(|| Cache::open(&std::env::temp_dir().join("cache")).expect("there is room"));
    let (id, images) = ("0".repeat(64), std::env::temp_dir().join("cache/images"));
    let imported = CACHE.import_layer(&id.parse().expect("an id"), &Env::new(), &*resealed(data));
    assert!(names_in(&images.with_file_name("drafts")).is_empty());
    assert_eq!(names_in(&images).len(), usize::from(imported.is_ok()));
    if imported.is_ok() {
        assert_eq!(names_in(&images.join(&id)), ["env.json", "rootfs"]);
        fs::remove_dir_all(images.join(id)).expect("an image can be removed");
    }
}

/// With the checksum of each of a tar's headers made right, which a mutation all but never leaves it.
pub fn resealed(tar: &[u8]) -> Vec<u8> {
    let mut tar = tar.to_vec();
    for block in tar.as_chunks_mut::<512>().0.iter_mut().filter(|it| it[257..262] == *b"ustar") {
        block[148..156].fill(b' ');
        let sum: u32 = block.iter().map(|byte| u32::from(*byte)).sum();
        block[148..155].copy_from_slice(format!("{sum:06o}\0").as_bytes());
    }
    tar
}

/// No other program writes our format. `tree` is the volume to pack.
pub fn seed_with_our_zip() {
    if let Ok(tree) = File::open("tree") {
        let zip = File::create("corpus/ours").expect("there is room");
        pack(tree.as_fd(), &[], zip, &|_| {}).expect("the tree is packed");
    }
}

fn empty_volume(dir: &Path) -> File {
    for folder in ["workspace", "data", "logs"] {
        fs::create_dir_all(dir.join(folder)).expect("there is room");
    }
    File::open(dir).expect("it was just made")
}

fn names_in(dir: &Path) -> Vec<String> {
    let entries = fs::read_dir(dir).expect("the folder is there").flatten();
    let mut names = Vec::from_iter(entries.map(|it| it.file_name().display().to_string()));
    names.sort();
    names
}

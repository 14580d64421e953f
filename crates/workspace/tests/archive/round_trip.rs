//! What comes back equals what went in, through Sablon and, as far as a zip goes, through `unzip`.

use std::{
    fs::{self, File},
    os::unix::{fs::MetadataExt, net::UnixListener},
};

use rustix::fs::{XattrFlags, setxattr};
use sablon_workspace::Damage;

use crate::volume::Volume;

const EVERY_KIND: &str = r#"
    put src/main.rs .env ../data/app.db ../versions/HEAD ../logs/web.log run.sh secret
    : >empty; mkdir -p hollow/inside
    seq 600000 >long.txt; head -c 2500000 /dev/urandom >noise.bin; head -c 70000 noise.bin >icon.png
    head -c 1048576 long.txt >one-chunk; head -c 2097152 long.txt >two-chunks
    ln -s src/main.rs relative; ln -s /etc/passwd absolute; ln -s nowhere dangling; ln -s .. up
    ln long.txt src/long.txt; ln .env ../data/env; ln .env src/env
    put 'été 日本' 'back\slash' ' -spaced '
    chmod 755 run.sh
"#;

#[test]
fn every_kind_of_file_comes_back() {
    let volume = Volume::with(EVERY_KIND);
    volume.run(
        r#"
        put $'new\nline' $'latin-\xe9/\xff' '\' '..\..\up' 'C:' "$(printf 'n%.0s' {1..255})"
        mkfifo -m 620 pipe; ln pipe same-pipe; ln -P dangling same-link
        chown 1000:1000 . src; chown -h 65535:33 relative pipe run.sh; chown -R 999:999 ../data
        chmod 6755 run.sh; chmod 0 secret hollow; chmod 3777 src; chmod 700 ../data; chmod 666 empty
        touch -h -d '1969-07-20 20:17:40.123456789' secret relative hollow
        touch -h -d '2200-01-01 00:00:00.000000001' empty pipe src
        "#,
    );
    for path in ["workspace/src", "workspace/.env", "workspace/noise.bin"] {
        setxattr(volume.path(path), "user.tag", b"\0blue", XattrFlags::empty()).unwrap();
        setxattr(volume.path(path), "user.empty", b"", XattrFlags::empty()).unwrap();
    }
    // CAP_NET_BIND_SERVICE, which a change of owner would clear.
    let capability = [0x0200_0001_u32, 1 << 10, 0, 0, 0].map(u32::to_le_bytes).concat();
    let program = volume.path("workspace/run.sh");
    setxattr(program, "security.capability", &capability, XattrFlags::empty()).unwrap();
    volume.round_trip();
}

#[test]
fn unzip_gives_the_same_files() {
    let volume = Volume::with(EVERY_KIND);
    volume.run("truncate -s 5M holes; echo middle >>holes; truncate -s 9M holes");
    let (zip, _) = volume.pack();
    let elsewhere = Volume::empty();
    let (zip, original) = (zip.path(), volume.path(""));
    let seen = elsewhere.run(&format!(
        "unzip -q {zip}; rm sablon-archive.json; diff -r --no-dereference . {original:?}
         stat -c '%a %Y' workspace/run.sh"
    ));
    assert_eq!(seen, volume.run("stat -c '%a %Y' run.sh"));
}

#[test]
fn only_the_four_folders_are_archived() {
    let (zip, contents) = Volume::with("put a ../upper/etc/hosts ../stray").pack();
    let names = Volume::empty().run(&format!("unzip -Z1 {}", zip.path()));
    assert_eq!(names, "sablon-archive.json\nworkspace/\nworkspace/a\ndata/\nlogs/\n");
    assert_eq!((contents.entries, contents.bytes), (4, 1));
}

#[test]
fn sockets_and_devices_are_skipped_and_listed() {
    let volume = Volume::with("put kept; mknod null c 1 3");
    let _listener = UnixListener::bind(volume.path("data/db.sock")).unwrap();
    let (restored, unpacked) = volume.pack().0.unpack(Damage::Refuse).unwrap();
    assert_eq!(unpacked.contents.skipped, ["data/db.sock", "workspace/null"]);
    assert_eq!(restored.run("find . ../data -mindepth 1"), "./kept\n");
}

#[test]
fn a_hundred_gigabytes_of_holes_come_back_as_holes() {
    let volume = Volume::with(
        "echo start >disk; truncate -s 60000000001 disk; seq 400000 >>disk; truncate -s 100G disk
         truncate -s 3M nothing; truncate -s 500K small; echo end >>small",
    );
    let (_, restored) = volume.round_trip();
    for path in ["workspace/disk", "workspace/nothing", "workspace/small"] {
        let blocks = |volume: &Volume| fs::metadata(volume.path(path)).unwrap().blocks();
        assert!(blocks(&restored) <= blocks(&volume) + 16, "{path}");
    }
}

#[test]
fn unzip_knows_the_size_of_a_file_over_four_gibibytes() {
    let volume = Volume::with("truncate -s 4G large; echo end >>large; put ../data/after");
    let (zip, _) = volume.round_trip();
    let zip = zip.path();
    let listing = volume.run(&format!("unzip -l {zip} workspace/large; unzip -p {zip} data/after"));
    assert!(listing.contains("4294967300") && listing.ends_with("../data/after"), "{listing}");
}

#[test]
fn seventy_thousand_entries_come_back() {
    let volume = Volume::empty();
    for folder in 0..70 {
        let folder = volume.path(&format!("workspace/{folder}"));
        fs::create_dir(&folder).unwrap();
        (0..1000).for_each(|file| drop(File::create(folder.join(file.to_string())).unwrap()));
    }
    let (zip, _) = volume.round_trip();
    let count = volume.run(&format!("unzip -tqq {0}; unzip -Z1 {0} | wc -l", zip.path()));
    assert_eq!(count, "70074\n");
}

#[test]
fn paths_far_beyond_the_kernels_limit_come_back() {
    Volume::with(
        r#"name=$(printf 'd%.0s' {1..200})
           for _ in {1..100}; do mkdir "$name"; cd -P "$name"; done
           echo deep >file; ln file again; ln -s file link"#,
    )
    .round_trip();
}

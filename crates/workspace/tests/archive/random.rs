//! Round trips of trees that nobody thought of.

use std::{
    ffi::OsStr,
    fs::{self, File, Permissions},
    io,
    os::unix::{
        ffi::OsStrExt,
        fs::{FileExt, PermissionsExt, lchown, symlink},
    },
    path::PathBuf,
};

use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
use rustix::fs::{AtFlags, CWD, FileType, Mode, Timespec, Timestamps, mknodat, utimensat};

use crate::volume::Volume;

const CHUNK: u64 = 1 << 20;

#[derive(Debug, Clone)]
enum Kind {
    Folder,
    /// A pattern, repeated so many times at each offset, with holes in between.
    File(Vec<(u64, Vec<u8>, usize)>),
    Symlink(Vec<u8>),
    HardLink,
    Fifo,
}

#[derive(Debug, Clone)]
struct Node {
    name: Vec<u8>,
    kind: Kind,
    /// Chooses its folder, and what a hard link leads to.
    pick: usize,
    mode: u32,
    owner: (u16, u16),
    modified: (i64, i64),
}

fn name() -> impl Strategy<Value = Vec<u8>> {
    vec((1..=u8::MAX).prop_map(|byte| if byte == b'/' { b'\\' } else { byte }), 3..12)
}

fn node() -> impl Strategy<Value = Node> {
    let near_chunk_edge = (1..6_u64, 0..3_u64).prop_map(|(nth, by)| nth * CHUNK + by - 1);
    let extent =
        (prop_oneof![6 => Just(0), 1 => near_chunk_edge], vec(any::<u8>(), 0..300), 0..500_usize);
    let kind = prop_oneof![
        2 => Just(Kind::Folder),
        5 => vec(extent, 0..3).prop_map(Kind::File),
        1 => name().prop_map(Kind::Symlink),
        1 => Just(Kind::HardLink),
        1 => Just(Kind::Fifo),
    ];
    let modified = (-2_000_000_000..15_000_000_000_i64, 0..1_000_000_000_i64);
    (name(), kind, any::<usize>(), 0..0o10000_u32, any::<(u16, u16)>(), modified).prop_map(
        |(name, kind, pick, mode, owner, modified)| Node {
            name,
            kind,
            pick,
            mode,
            owner,
            modified,
        },
    )
}

fn plant(volume: &Volume, nodes: &[Node]) -> io::Result<()> {
    let mut folders = vec![volume.path("workspace"), volume.path("data")];
    let mut others = Vec::<PathBuf>::new();
    for node in nodes {
        let path = folders[node.pick % folders.len()].join(OsStr::from_bytes(&node.name));
        match &node.kind {
            Kind::Folder => fs::create_dir(&path)?,
            Kind::File(extents) => {
                let file = File::create_new(&path)?;
                for (offset, pattern, times) in extents {
                    file.write_all_at(&pattern.repeat(*times), *offset)?;
                }
            }
            Kind::Symlink(target) => symlink(OsStr::from_bytes(target), &path)?,
            Kind::HardLink if others.is_empty() => continue,
            Kind::HardLink => fs::hard_link(&others[node.pick % others.len()], &path)?,
            Kind::Fifo => mknodat(CWD, &path, FileType::Fifo, Mode::empty(), 0)?,
        }
        lchown(&path, Some(node.owner.0.into()), Some(node.owner.1.into()))?;
        if !path.is_symlink() {
            fs::set_permissions(&path, Permissions::from_mode(node.mode))?;
        }
        let time = Timespec { tv_sec: node.modified.0, tv_nsec: node.modified.1 };
        let times = Timestamps { last_access: time, last_modification: time };
        utimensat(CWD, &path, &times, AtFlags::SYMLINK_NOFOLLOW)?;
        if matches!(node.kind, Kind::Folder) { &mut folders } else { &mut others }.push(path);
    }
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_tree_comes_back(nodes in vec(node(), 0..40)) {
        let volume = Volume::empty();
        plant(&volume, &nodes).unwrap();
        let (zip, _) = volume.round_trip();
        volume.run(&format!("unzip -tq {}", zip.path()));
    }
}

//! All that must come back of a tree, read with none of the code under test.

use std::{
    collections::{BTreeMap, HashMap},
    fs::File,
    os::unix::fs::FileExt,
};

use bstr::{BString, ByteSlice};
use rustix::fs::{self, AtFlags, Dir, FileType, Mode, OFlags, SeekFrom};

pub(crate) type Snapshot = BTreeMap<BString, Facts>;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Facts {
    pub mode: u32,
    pub owner: (u32, u32),
    pub modified: (i64, u64),
    pub content: Content,
    pub xattrs: BTreeMap<BString, BString>,
    /// The first path that leads to the same file, if it is another.
    pub same_as: Option<BString>,
}

#[derive(Debug, Default, PartialEq)]
pub(crate) enum Content {
    #[default]
    None,
    Target(BString),
    Bytes {
        size: i64,
        digest: u32,
    },
}

pub(crate) fn snapshot(top: File) -> Snapshot {
    let (mut snapshot, mut first_paths) = (Snapshot::new(), HashMap::new());
    descend(&top, b"", &mut snapshot, &mut first_paths);
    snapshot
}

fn descend(folder: &File, above: &[u8], out: &mut Snapshot, firsts: &mut HashMap<u64, BString>) {
    let names = Dir::read_from(folder).unwrap().map(|it| it.unwrap().file_name().to_owned());
    let mut names: Vec<_> = names.filter(|name| !matches!(name.to_bytes(), b"." | b"..")).collect();
    names.sort();
    for name in names {
        let path = BString::from([above, name.to_bytes()].concat());
        let stat = fs::statat(folder, &name, AtFlags::SYMLINK_NOFOLLOW).unwrap();
        let first = firsts.entry(stat.st_ino).or_insert_with(|| path.clone());
        let mut facts = Facts {
            mode: stat.st_mode,
            owner: (stat.st_uid, stat.st_gid),
            modified: (stat.st_mtime, stat.st_mtime_nsec),
            same_as: (*first != path).then(|| first.clone()),
            ..Facts::default()
        };
        let open = || File::from(fs::openat(folder, &name, OFlags::RDONLY, Mode::empty()).unwrap());
        match FileType::from_raw_mode(stat.st_mode) {
            FileType::Directory => {
                facts.xattrs = xattrs(&open());
                descend(&open(), &[&path[..], b"/"].concat(), out, firsts);
            }
            FileType::RegularFile => {
                let file = open();
                facts.xattrs = xattrs(&file);
                facts.content = Content::Bytes { size: stat.st_size, digest: digest(&file) };
            }
            FileType::Symlink => {
                let target = fs::readlinkat(folder, &name, []).unwrap();
                facts.content = Content::Target(target.into_bytes().into());
            }
            _ => {}
        }
        out.insert(path, facts);
    }
}

/// Of the blocks that are not zeros, with their places, so that a hole takes no time.
fn digest(file: &File) -> u32 {
    let (mut crc, mut block, mut offset) = (crc32fast::Hasher::new(), [0; 4096], 0);
    while let Ok(data) = fs::seek(file, SeekFrom::Data(offset)) {
        let len = file.read_at(&mut block, data).unwrap();
        if block[..len] != [0; 4096][..len] {
            crc.update(&data.to_le_bytes());
            crc.update(&block[..len]);
        }
        offset = data + len as u64;
    }
    crc.finalize()
}

fn xattrs(file: &File) -> BTreeMap<BString, BString> {
    let mut names = [0; 4096];
    let len = fs::flistxattr(file, &mut names).unwrap();
    let value = |name: &[u8]| {
        let mut value = [0; 4096];
        let len = fs::fgetxattr(file, name, &mut value).unwrap();
        (name.into(), value[..len].into())
    };
    names[..len].split_str("\0").filter(|name| !name.is_empty()).map(value).collect()
}

//! Whether Git tracks anything in a folder. Git is never run, since it obeys the user's settings,
//! and every doubt counts as yes.

use std::{collections::HashSet, io::ErrorKind, os::fd::BorrowedFd};

use rustix::{fs::FileType, io::Errno};
use sablon_protocol::Result;

use super::{Remade, git_index};
use crate::{
    folder::{Folder, ancestors, below, join, kind_of, split},
    format::MAX_PATH,
    walk::walk,
};

/// The folders that could be left out but for their tracked files, or `None` if there is no telling.
/// They are held as checksums of their paths, and a collision only keeps a folder.
type Tracked = Option<HashSet<u32>>;

pub(super) struct Repositories<'a> {
    volume: BorrowedFd<'a>,
    last_asked: Vec<u8>,
    /// For each folder above `last_asked`, so that a walk reads each index once.
    above: Vec<Tracked>,
}

impl<'a> Repositories<'a> {
    pub(super) fn new(volume: BorrowedFd<'a>) -> Self {
        Self { volume, last_asked: Vec::new(), above: Vec::new() }
    }

    pub(super) fn track_files_in(&mut self, folder: &[u8]) -> Result<bool> {
        let pairs = ancestors(folder).zip(ancestors(&self.last_asked));
        let known = pairs.take_while(|(now, before)| now == before).count();
        self.above.truncate(known);
        self.above.extend(ancestors(folder).skip(known).map(|top| tracked_from(self.volume, top)));
        self.last_asked = folder.to_vec();

        // Not only the nearest: a folder can be tracked before it gets a repository of its own.
        let checksum = crc32fast::hash(folder);
        let tracks = |tracked: &Tracked| tracked.as_ref().is_none_or(|it| it.contains(&checksum));
        Ok(self.above.iter().any(tracks) || self.holds_repository(folder)?)
    }

    fn holds_repository(&self, folder: &[u8]) -> Result<bool> {
        let mut holds = false;
        walk(self.volume, folder, (), |found, ()| {
            holds |= found.name == b".git";
            Ok((!holds).then_some(()))
        })?;
        Ok(holds)
    }
}

/// What the repository whose working tree starts at `top` tracks, if there is one.
fn tracked_from(volume: BorrowedFd, top: &[u8]) -> Tracked {
    let mut tracked = HashSet::new();
    each_tracked(volume, top, |path| {
        let folders = ancestors(path).take_while(|it| it.len() <= MAX_PATH);
        let suspects = folders.filter(|it| Remade::suspect(split(it).1).is_some());
        tracked.extend(suspects.map(|suspect| crc32fast::hash(&join(top, suspect))));
    })?;
    Some(tracked)
}

/// Visits each tracked file, by its path from `top`. `None` if there is no telling.
pub(super) fn each_tracked(
    volume: BorrowedFd,
    top: &[u8],
    mut visit: impl FnMut(&[u8]),
) -> Option<()> {
    let folder = Folder::open(volume, top).ok()?;
    let git = match folder.stat(".git").as_ref().map(kind_of) {
        Err(&Errno::NOENT) => return Some(()),
        Ok(FileType::Directory) => Folder::open(&folder, b".git"),
        _ => Folder::open(volume, &follow_pointer(top, &folder.text(".git")?)?),
    };
    let git = git.ok()?;

    let mut next = Some("index".to_owned());
    // A split index names one shared index, which holds the rest of its entries.
    for is_first in [true, false] {
        let Some(name) = next.take() else { break };
        let index = match git.read(&name, git_index::MAX_LEN as u64) {
            Err(error) if is_first && error.kind() == ErrorKind::NotFound => break,
            bytes => git_index::decode(bytes.ok()?).filter(|index| !index.is_sparse())?,
        };
        index.entries().iter().for_each(|entry| visit(entry.path(&index)));
        next = index.link().map(|link| format!("sharedindex.{}", link.shared_index_checksum));
    }
    Some(())
}

/// Where the `.git` file of a submodule or a linked worktree leads.
fn follow_pointer(top: &[u8], pointer: &str) -> Option<Vec<u8>> {
    let target = pointer.strip_prefix("gitdir: ")?.trim_end();
    // `/workspace` and `/data` have the same names in the sandbox as on the volume.
    let mut path = if target.starts_with('/') { Vec::new() } else { top.to_vec() };
    for name in target.split('/') {
        match name {
            "" | "." => {}
            ".." => path.truncate(split(&path).0.len()),
            name => path = join(&path, name.as_bytes()),
        }
    }
    crate::ROOTS.iter().any(|root| below(root.as_bytes(), &path).is_some()).then_some(path)
}

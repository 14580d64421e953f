//! Whether Git tracks anything in a folder. Git is never run, since it obeys the user's settings,
//! and every doubt counts as yes.

use std::{collections::BTreeSet, io::ErrorKind, os::fd::BorrowedFd, panic};

use gix_hash::Kind;
use gix_index::{State, decode::Options};
use rustix::{fs::FileType, io::Errno};
use sablon_protocol::Result;

use super::Remade;
use crate::{
    folder::{Folder, ancestors, below, join, kind_of, split},
    walk::walk,
};

/// About 250,000 files. An index is decoded whole, into twice its size or more.
const MAX_INDEX_LEN: usize = 32 << 20;
const MAX_PATHS_LEN: usize = 64 << 20;

/// The folders that could be left out but for their tracked files, or `None` if there is no telling.
type Tracked = Option<BTreeSet<Vec<u8>>>;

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
        let tracks = |tracked: &Tracked| tracked.as_ref().is_none_or(|it| it.contains(folder));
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
    let folder = Folder::open(volume, top).ok()?;
    let git = match folder.stat(".git").as_ref().map(kind_of) {
        Err(&Errno::NOENT) => return Some(BTreeSet::new()),
        Ok(FileType::Directory) => Folder::open(&folder, b".git"),
        _ => Folder::open(volume, &follow_pointer(top, &folder.text(".git")?)?),
    };
    let git = git.ok()?;

    let mut tracked = BTreeSet::new();
    let mut next = Some("index".to_owned());
    // A split index names one shared index, which holds the rest of its entries.
    for is_first in [true, false] {
        let Some(name) = next.take() else { break };
        let index = match git.read(&name, MAX_INDEX_LEN as u64) {
            Err(error) if is_first && error.kind() == ErrorKind::NotFound => break,
            bytes => decode(&bytes.ok()?).filter(|index| !index.is_sparse())?,
        };
        for path in index.entries().iter().map(|entry| entry.path(&index)) {
            let suspects = ancestors(path).filter(|it| Remade::suspect(split(it).1).is_some());
            tracked.extend(suspects.map(|suspect| join(top, suspect)));
        }
        next = index.link().map(|link| format!("sharedindex.{}", link.shared_index_checksum));
    }
    Some(tracked)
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

fn decode(index: &[u8]) -> Option<State> {
    if index.len() >= MAX_INDEX_LEN || most_paths_len(index)? > MAX_PATHS_LEN {
        return None;
    }
    let options = Options { thread_limit: Some(1), ..Options::default() };
    [Kind::Sha1, Kind::Sha256].into_iter().filter(|&hash| is_intact(index, hash)).find_map(|hash| {
        let decode = || State::from_bytes(index, std::time::UNIX_EPOCH.into(), hash, options).ok();
        panic::catch_unwind(decode).ok()?.map(|(state, _checksum)| state)
    })
}

/// In version 4 a path may repeat all of the one before, so a small index can decode to gigabytes.
fn most_paths_len(index: &[u8]) -> Option<usize> {
    const LEAST_ENTRY_LEN: usize = 64;
    let word = |at: usize| Some(u32::from_be_bytes(*index.get(at..)?.first_chunk()?) as usize);
    let (version, entries) = (word(4)?, word(8)?);
    let spelled_out = index.len().checked_sub(entries * LEAST_ENTRY_LEN)?;
    Some(if version < 4 { spelled_out } else { spelled_out * entries })
}

fn is_intact(index: &[u8], hash: Kind) -> bool {
    let (body, claimed) = index.split_at(index.len().saturating_sub(hash.len_in_bytes()));
    let mut hasher = gix_hash::hasher(hash);
    hasher.update(body);
    // With `index.skipHash`, Git writes zeros.
    claimed == hash.null().as_bytes()
        || hasher.try_finalize().is_ok_and(|actual| actual.as_bytes() == claimed)
}

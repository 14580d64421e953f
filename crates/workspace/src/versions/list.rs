//! Reads the list of versions from the repository itself, for files that came in a zip.

use std::{cmp::Reverse, collections::HashMap, os::fd::BorrowedFd};

use gix_hash::ObjectId;
use gix_object::{CommitRef, Kind};
use sablon_protocol::{
    api::Version,
    code::{Saved, Tree},
};

use super::{
    objects::HASH,
    repository::Repository,
    save::{HEADER, count_changes},
};

const MAX_LISTED: usize = 1100;
const MAX_HEADER_BYTES: usize = 8 << 10;

/// The newest first, and it is the current one. What cannot be read is passed over.
pub fn list(volume: BorrowedFd) -> Vec<Saved> {
    let Ok(repository) = Repository::objects(volume).and_then(|_| Repository::lock(volume)) else {
        return Vec::new();
    };
    let names = repository.tags.names().into_iter().flatten().flatten().take(MAX_LISTED);
    let mut all: Vec<_> = names.filter_map(|name| read(&repository, &name)).collect();
    all.sort_by_key(|(version, _)| Reverse(version.created_at));

    let trees: HashMap<_, _> = all.iter().map(|(it, tree)| (it.id.clone(), *tree)).collect();
    let complete = |(index, (mut version, tree)): (usize, (Version, ObjectId))| {
        version.parent.take_if(|parent| !trees.contains_key(parent));
        let parent = version.parent.as_ref().map(|parent| trees[parent]);
        version.changed = count_changes(&repository, parent, tree).unwrap_or(version.files);
        version.current = index == 0;
        Saved { version, tree: Tree(tree.to_string()) }
    };
    all.into_iter().enumerate().map(complete).collect()
}

fn read(repository: &Repository, tag: &[u8]) -> Option<(Version, ObjectId)> {
    let bytes = repository.objects.read(Kind::Commit, repository.tagged(tag)?).ok()?;
    let commit = CommitRef::from_bytes(&bytes, HASH).ok()?;
    let json = commit.extra_headers().find(HEADER).filter(|it| it.len() <= MAX_HEADER_BYTES)?;
    let version: Version = serde_json::from_slice(json).ok()?;
    (version.id.as_str().as_bytes() == tag).then(|| (version, commit.tree()))
}

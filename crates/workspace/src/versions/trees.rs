//! Between a list of files and Git's trees.

use gix_hash::ObjectId;
use gix_object::{
    Kind, Tree, TreeRef, WriteTo,
    tree::{Entry, EntryKind},
};
use rustix::fs::{FileType, Stat};
use sablon_protocol::{OrInternal, Result};

use super::{
    damaged,
    objects::{Batch, HASH, Objects},
};
use crate::folder::{ancestors, below, kind_of, split};

/// What a path holds in a version.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Content {
    pub kind: EntryKind,
    pub id: ObjectId,
}

pub(super) fn kind_in_git(stat: &Stat) -> Option<EntryKind> {
    match kind_of(stat) {
        FileType::Symlink => Some(EntryKind::Link),
        FileType::RegularFile if stat.st_mode & 0o100 != 0 => Some(EntryKind::BlobExecutable),
        FileType::RegularFile => Some(EntryKind::Blob),
        _ => None,
    }
}

/// `files` are in order of path, which is the order that Git wants in each tree.
pub(super) fn write<'a>(
    batch: &Batch,
    files: impl Iterator<Item = (&'a [u8], Content)>,
) -> Result<ObjectId> {
    let entry = |path: &[u8], Content { kind, id }| Entry {
        mode: kind.into(),
        filename: split(path).1.into(),
        oid: id,
    };
    let add = |entries| {
        let mut bytes = Vec::new();
        Tree { entries }.write_to(&mut bytes).or_internal("encoding a tree")?;
        batch.add(Kind::Tree, &bytes)
    };
    let (mut top, mut open) = (Vec::new(), Vec::<(&[u8], Vec<Entry>)>::new());
    for file in files.map(Some).chain([None]) {
        let holds_file = |folder| file.is_some_and(|(path, _)| below(folder, path).is_some());
        while let Some((folder, entries)) = open.pop_if(|(folder, _)| !holds_file(*folder)) {
            let closed = entry(folder, Content { kind: EntryKind::Tree, id: add(entries)? });
            open.last_mut().map_or(&mut top, |(_, entries)| entries).push(closed);
        }
        let Some((path, content)) = file else { break };
        open.extend(ancestors(path).skip(open.len()).map(|folder| (folder, Vec::new())));
        open.last_mut().map_or(&mut top, |(_, entries)| entries).push(entry(path, content));
    }
    add(top)
}

pub(super) fn read(objects: &Objects, id: ObjectId) -> Result<Vec<(Vec<u8>, Content)>> {
    let bytes = objects.read(Kind::Tree, id)?;
    let tree = TreeRef::from_bytes(&bytes, HASH).map_err(|_| damaged())?;
    let entries = tree.entries.iter().map(|entry| {
        let (name, kind) = (entry.filename.to_vec(), entry.mode.kind());
        let is_plain = !matches!(&name[..], b"" | b"." | b".." | b".git") && !name.contains(&b'/');
        let content = Content { kind, id: entry.oid.into() };
        (is_plain && kind != EntryKind::Commit).then_some((name, content)).ok_or_else(damaged)
    });
    entries.collect()
}

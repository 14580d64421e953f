//! Frees what only removed versions held.

use std::{collections::HashSet, io, os::fd::BorrowedFd};

use gix_hash::ObjectId;
use gix_object::tree::EntryKind;
use rustix::fs::{AtFlags, syncfs, unlinkat};
use sablon_protocol::{Id, Result, code::Tree};

use super::{id_of, known::Known, repository::Repository, trees, unwritable};
use crate::folder::Folder;

pub fn prune(volume: BorrowedFd, keep: &[(Id, Tree)]) -> Result<()> {
    let repository = Repository::lock(volume)?;
    let versions: HashSet<_> = keep.iter().map(|(id, _)| id.as_str().as_bytes()).collect();
    let mut needed: HashSet<_> = versions.iter().filter_map(|id| repository.tagged(id)).collect();
    let mut waiting = keep.iter().map(|(_, tree)| id_of(tree)).collect::<Result<Vec<_>>>()?;
    while let Some(tree) = waiting.pop() {
        // One that is there and cannot be read stops this, since it may hold anything.
        if needed.insert(tree) && repository.objects.has(tree) {
            for (_, content) in trees::read(&repository.objects, tree)? {
                match content.kind {
                    EntryKind::Tree => waiting.push(content.id),
                    _ => _ = needed.insert(content.id),
                }
            }
        }
    }
    let sweep = || {
        Known::forget(&repository)?;
        remove_unless(&repository.tags, |name| versions.contains(name))?;
        for fan in repository.objects.0.names()? {
            let fan = fan?;
            let Ok(folder) = Folder::open(&repository.objects.0, &fan) else { continue };
            remove_unless(&folder, |rest| {
                ObjectId::from_hex(&[&fan, rest].concat()).is_ok_and(|id| needed.contains(&id))
            })?;
        }
        // Freed blocks can be used only once that is on disk.
        io::Result::Ok(syncfs(volume)?)
    };
    sweep().map_err(unwritable)
}

fn remove_unless(folder: &Folder, stays: impl Fn(&[u8]) -> bool) -> io::Result<()> {
    for name in folder.names()? {
        let name = name?;
        if !stays(&name) {
            _ = unlinkat(folder, name, AtFlags::empty());
        }
    }
    Ok(())
}

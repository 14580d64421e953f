//! The files that differ between two trees. Folders that are alike are not read.

use std::collections::BTreeMap;

use gix_hash::ObjectId;
use gix_object::tree::EntryKind;
use sablon_protocol::Result;

use super::{
    MAX_FILES, MAX_PATH, damaged,
    objects::Objects,
    trees::{self, Content},
};
use crate::folder::join;

/// Each side has its files and their folders. A made-up tree can hold itself many times over.
const MAX_VISITS: usize = 8 * MAX_FILES;

pub(super) struct Change {
    pub path: Vec<u8>,
    pub before: Option<Content>,
    pub after: Option<Content>,
}

/// In order of path.
pub(super) fn between(
    objects: &Objects,
    from: Option<ObjectId>,
    to: ObjectId,
) -> Result<Vec<Change>> {
    let (mut changes, mut visits) = (Vec::new(), 0);
    let mut waiting = vec![(Vec::new(), [from, Some(to)])];
    while let Some((folder, sides)) = waiting.pop() {
        let mut names = BTreeMap::<_, [Option<Content>; 2]>::new();
        for (side, id) in sides.into_iter().enumerate() {
            let entries = id.map(|id| trees::read(objects, id)).transpose()?;
            for (name, content) in entries.unwrap_or_default() {
                names.entry(name).or_default()[side] = Some(content);
            }
        }
        for (name, pair) in names.into_iter().filter(|(_, [before, after])| before != after) {
            let path = join(&folder, &name);
            visits += 1;
            if visits > MAX_VISITS || path.len() > MAX_PATH {
                return Err(damaged());
            }
            let is_folder = |content: &Content| content.kind == EntryKind::Tree;
            let folders = pair.map(|side| side.filter(is_folder).map(|content| content.id));
            let [before, after] = pair.map(|side| side.filter(|content| !is_folder(content)));
            if folders != [None, None] {
                waiting.push((path.clone(), folders));
            }
            if before != after {
                changes.push(Change { path, before, after });
            }
        }
    }
    changes.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    Ok(changes)
}

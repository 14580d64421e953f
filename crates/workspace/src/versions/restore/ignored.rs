//! What a version's own `.gitignore` files name.

use std::collections::HashMap;

use gix_hash::ObjectId;
use gix_object::{Kind, tree::EntryKind};
use sablon_protocol::Result;

use crate::{
    folder::{ancestors, split},
    select::{IGNORE_FILE, Rules, RulesId},
    versions::{objects::Objects, trees},
};

pub(super) struct Ignored<'a> {
    objects: &'a Objects,
    rules: Rules,
    /// Those that have been asked about, and their parents.
    folders: HashMap<Vec<u8>, Level>,
}

struct Level {
    rules: RulesId,
    subfolders: HashMap<Vec<u8>, ObjectId>,
}

impl<'a> Ignored<'a> {
    pub(super) fn by(objects: &'a Objects, tree: ObjectId) -> Result<Self> {
        let mut this = Self { objects, rules: Rules::default(), folders: HashMap::new() };
        this.enter(b"", Some(tree), RulesId::default()).map(|()| this)
    }

    pub(super) fn has(&mut self, file: &[u8]) -> Result<bool> {
        for folder in ancestors(file) {
            let (parent, name) = split(folder);
            let parent = &self.folders[parent];
            if self.rules.ignore(parent.rules, folder, true) {
                return Ok(true);
            }
            if !self.folders.contains_key(folder) {
                self.enter(folder, parent.subfolders.get(name).copied(), parent.rules)?;
            }
        }
        Ok(self.rules.ignore(self.folders[split(file).0].rules, file, false))
    }

    fn enter(&mut self, folder: &[u8], tree: Option<ObjectId>, above: RulesId) -> Result<()> {
        let mut level = Level { rules: above, subfolders: HashMap::new() };
        let entries = tree.map(|tree| trees::read(self.objects, tree)).transpose()?;
        for (name, content) in entries.unwrap_or_default() {
            match content.kind {
                EntryKind::Tree => _ = level.subfolders.insert(name, content.id),
                EntryKind::Blob | EntryKind::BlobExecutable if name == IGNORE_FILE.as_bytes() => {
                    let text = self.objects.read(Kind::Blob, content.id)?;
                    level.rules = self.rules.add(above, folder, &text);
                }
                _ => {}
            }
        }
        self.folders.insert(folder.to_vec(), level);
        Ok(())
    }
}

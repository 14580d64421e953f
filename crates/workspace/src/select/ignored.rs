//! The `.gitignore` files of a tree. The walker of the `ignore` crate is not used, since it opens
//! whatever has that name.

use std::{ffi::OsStr, os::unix::ffi::OsStrExt, path::Path};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::folder::below;

pub(crate) const IGNORE_FILE: &str = ".gitignore";

/// The rules in force in a folder: its own, or those of the nearest above it that has any.
#[derive(Clone, Copy, Default)]
pub(crate) struct RulesId(Option<usize>);

#[derive(Default)]
pub(crate) struct Rules(Vec<File>);

struct File {
    folder: Vec<u8>,
    patterns: Gitignore,
    above: RulesId,
}

impl Rules {
    pub(crate) fn add(&mut self, above: RulesId, folder: &[u8], text: &[u8]) -> RulesId {
        // Notepad saves UTF-16 or begins with a mark, and its owner means the rules all the same.
        let text = encoding_rs::UTF_8.decode(text).0;
        let mut patterns = GitignoreBuilder::new(".");
        // As in Git, a line that makes no sense matches nothing.
        text.lines().for_each(|line| _ = patterns.add_line(None, line));
        let patterns = patterns.build().unwrap_or_else(|_| Gitignore::empty());
        self.0.push(File { folder: folder.to_vec(), patterns, above });
        RulesId(Some(self.0.len() - 1))
    }

    /// Of the path itself, whatever they say of the folders above it.
    pub(crate) fn ignore(&self, mut rules: RulesId, path: &[u8], is_folder: bool) -> bool {
        while let Some(file) = rules.0.map(|index| &self.0[index]) {
            let inside = below(&file.folder, path).unwrap_or(path);
            let verdict = file.patterns.matched(Path::new(OsStr::from_bytes(inside)), is_folder);
            if !verdict.is_none() {
                return verdict.is_ignore();
            }
            rules = file.above;
        }
        false
    }
}

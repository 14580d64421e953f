//! Finds the files that are worth searching, in the order of their paths.
//!
//! The walker of the `ignore` crate opens whatever is called `.gitignore`. A cloned repository
//! could hang it with a link to a device, or fill the memory.

use std::{
    fs,
    ops::ControlFlow,
    path::{Path, PathBuf},
};

use ignore::gitignore::Gitignore;
use sablon_protocol::guest::WORKSPACE;

const SKIPPED: [&str; 2] = [".git", "node_modules"];
const MAX_RULES_BYTES: u64 = 256 << 10;

/// `root` itself counts even if it is ignored, since the caller named it.
pub(super) fn visit(root: &Path, mut each: impl FnMut(&Path) -> ControlFlow<()>) {
    if root.is_file() {
        let _ = each(root);
        return;
    }
    let above = root.ancestors().skip(1).take_while(|folder| folder.starts_with(WORKSPACE));
    let mut rules: Vec<_> = above.map(rules_in).collect();
    rules.reverse();
    let _ = descend(root, &mut rules, &mut each);
}

/// The kernel's bound on the length of a path bounds the recursion.
fn descend(
    folder: &Path,
    rules: &mut Vec<Gitignore>,
    each: &mut impl FnMut(&Path) -> ControlFlow<()>,
) -> ControlFlow<()> {
    rules.push(rules_in(folder));
    for (path, is_folder) in entries(folder) {
        let mut verdicts = rules.iter().rev().map(|rules| rules.matched(&path, is_folder));
        let nearest = verdicts.find(|verdict| !verdict.is_none());
        if nearest.is_some_and(|verdict| verdict.is_ignore()) {
            continue;
        }
        if is_folder { descend(&path, rules, each) } else { each(&path) }?;
    }
    rules.pop();
    ControlFlow::Continue(())
}

/// Regular files and folders only, each with whether it is a folder.
fn entries(folder: &Path) -> Vec<(PathBuf, bool)> {
    let mut entries: Vec<_> = (fs::read_dir(folder).into_iter().flatten().flatten())
        .filter(|entry| !SKIPPED.iter().any(|name| entry.file_name() == *name))
        .filter_map(|entry| {
            let kind = entry.file_type().ok()?;
            (kind.is_dir() || kind.is_file()).then(|| (entry.path(), kind.is_dir()))
        })
        .collect();
    entries.sort_unstable();
    entries
}

fn rules_in(folder: &Path) -> Gitignore {
    let path = folder.join(".gitignore");
    match path.symlink_metadata() {
        Ok(file) if file.is_file() && file.len() <= MAX_RULES_BYTES => Gitignore::new(path).0,
        _ => Gitignore::empty(),
    }
}

//! Going back to a version, or forward.
//!
//! Nothing is replaced or removed unless it is, byte for byte, what has just been saved. So what
//! versions leave out is never touched, and a crash half-way loses nothing. Every new file is
//! written out before the first takes its place, so a full disk changes nothing.

mod ignored;
mod place;

use std::{
    io::{self, Write},
    os::fd::{AsFd, BorrowedFd},
};

use gix_object::{Kind, tree::EntryKind};
use rayon::prelude::*;
use rustix::fs;
use sablon_protocol::{
    Code, OrInternal, Result,
    code::{Saved, Tree},
};

use self::{ignored::Ignored, place::Workspace};
use super::{
    changes::{self, Change},
    id_of,
    repository::Repository,
    unwritable,
};
use crate::{
    WORKSPACE,
    errors::{list, shown},
    folder::Folder,
    select::is_code_only_if_tracked,
    work::{Meter, Report, pool},
};

/// Gives the paths that were left alone although they differ from `to`. `undone` are the versions
/// that have been gone back from since.
pub fn restore(
    volume: BorrowedFd,
    from: &Tree,
    to: &Saved,
    undone: &[Tree],
    progress: Report,
) -> Result<Vec<String>> {
    let (repository, too_large, to) =
        (Repository::lock(volume)?, &to.version.too_large, id_of(&to.tree)?);
    let mut ignored = Ignored::by(&repository.objects, to)?;
    // Going back from them took away the rules that kept their files out of versions.
    let mut once_ignored =
        Vec::from_iter(undone.iter().flat_map(|it| Ignored::by(&repository.objects, id_of(it)?)));
    let mut is_not_code = |path: &[u8]| {
        is_code_only_if_tracked(path)
            || too_large.contains(&shown(path))
            || once_ignored.iter_mut().any(|rules| rules.has(path).unwrap_or(true))
    };
    let (mut removals, mut writes, mut kept) = (Vec::new(), Vec::new(), Vec::new());
    for change in changes::between(&repository.objects, Some(id_of(from)?), to)? {
        match change.after {
            Some(_) => writes.push(change),
            // It may well have been there at the time.
            None if ignored.has(&change.path)? => {}
            None if is_not_code(&change.path) => list(&mut kept, &change.path),
            None => removals.push(change),
        }
    }
    let meter = Meter::start((removals.len() + 2 * writes.len()) as u64, progress);
    let draft = |(index, change)| draft(&repository, index, change).map(|()| meter.advance(1));
    pool()?.install(|| writes.par_iter().enumerate().try_for_each(draft))?;
    fs::syncfs(volume).map_err(unwritable)?;

    let top = Folder::open(volume, WORKSPACE.as_bytes()).or_internal("opening the workspace")?;
    let workspace = Workspace(top.as_fd());
    let mut note = |change: &Change, is_done: io::Result<bool>| {
        meter.advance(1);
        if !is_done.map_err(|error| half_done(change, &error))? {
            list(&mut kept, &change.path);
        }
        Ok::<_, sablon_protocol::Error>(())
    };
    removals.iter().try_for_each(|change| note(change, workspace.remove(change)))?;
    for (index, change) in writes.iter().enumerate() {
        note(change, workspace.put(change, &repository.drafts, &index.to_string()))?;
    }
    // Last, so that a folder that is filled again keeps its watchers.
    removals.iter().for_each(|change| workspace.remove_emptied_above(&change.path));
    fs::syncfs(volume).map_err(unwritable)?;
    kept.sort();
    Ok(kept)
}

fn draft(repository: &Repository, index: usize, change: &Change) -> Result<()> {
    let Some(after) = change.after else { return Ok(()) };
    let (name, content) = (index.to_string(), repository.objects.read(Kind::Blob, after.id)?);
    match after.kind {
        EntryKind::Link => fs::symlinkat(content, &repository.drafts, name).map_err(unwritable),
        _ => repository.draft(&name).and_then(|mut it| it.write_all(&content)).map_err(unwritable),
    }
}

fn half_done(change: &Change, error: &io::Error) -> sablon_protocol::Error {
    Code::Interrupted.because(format!(
        "Going back stopped at {}: {error}. The code from before is saved as a version. Try again.",
        shown(&change.path)
    ))
}

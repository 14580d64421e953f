//! Lists folders, and moves and removes what is in them.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io,
    os::unix::fs::lchown,
    path::Path,
};

use rustix::{
    fs::{CWD, RenameFlags, renameat_with},
    io::Errno,
};
use sablon_protocol::{
    Code, Result,
    api::{Listing, Move},
    guest::USER_ID,
};

use super::{entry, paths, write::is_passing_name};
use crate::errors::Explain;

/// Fits in half a frame, whatever the names.
const MAX_ENTRIES: usize = 5_000;

pub(crate) fn list(path: &str, after: &str) -> Result<Listing> {
    first_entries(&paths::target(path)?, after).cannot(format_args!("list {path:?}"))
}

fn first_entries(folder: &Path, after: &str) -> io::Result<Listing> {
    let (mut names, mut truncated) = (BTreeSet::new(), false);
    for found in fs::read_dir(folder)? {
        let name = found?.file_name();
        if *name > *after && !is_passing_name(name.as_encoded_bytes()) {
            names.insert(name);
        }
        if names.len() > MAX_ENTRIES {
            names.pop_last();
            truncated = true;
        }
    }
    // One that has vanished since is left out.
    let paths = names.into_iter().map(|name| folder.join(name));
    let items = paths.filter_map(|path| Some(entry(&path, &path.symlink_metadata().ok()?)));
    Ok(Listing { items: items.collect(), truncated })
}

pub(crate) fn rename(request: &Move) -> Result<()> {
    let (from, to) = (paths::name(&request.from)?, paths::name(&request.to)?);
    let action = format!("move {:?} to {:?}", request.from, request.to);
    from.symlink_metadata().cannot(&action)?;
    if to != from && to.starts_with(&from) {
        return Err(Code::InvalidRequest.because(format!("Cannot {action}, which is inside it.")));
    }
    let rename = || match request.overwrite {
        true => fs::rename(&from, &to),
        false => rename_unless_taken(&from, &to),
    };
    with_parents(&to, rename).cannot(&action)
}

fn rename_unless_taken(from: &Path, to: &Path) -> io::Result<()> {
    match renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE) {
        // gVisor lacks the flag.
        Err(Errno::INVAL) if to.symlink_metadata().is_ok() => Err(Errno::EXIST.into()),
        Err(Errno::INVAL) => fs::rename(from, to),
        outcome => Ok(outcome?),
    }
}

pub(crate) fn remove(path: &str) -> Result<()> {
    let name = paths::name(path)?;
    remove_whatever(&name).and_then(|()| sync_parent(&name)).cannot(format_args!("remove {path:?}"))
}

pub(super) fn remove_whatever(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::IsADirectory => fs::remove_dir_all(path),
        outcome => outcome,
    }
}

/// Makes the folders that `path` needs, has `place` put something there, and syncs it all.
/// If that fails, the new folders go again.
pub(super) fn with_parents<T>(path: &Path, place: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    let missing: Vec<_> = path.ancestors().skip(1).take_while(|folder| !folder.exists()).collect();
    let made = missing.iter().rev().try_for_each(|folder| {
        // Unlike `create_dir`, this does not mind that another request got there first.
        fs::create_dir_all(folder)?;
        lchown(folder, Some(USER_ID), Some(USER_ID))
    });
    let undo = |_: &io::Error| missing.iter().for_each(|folder| _ = fs::remove_dir(folder));
    let placed = made.and_then(|()| place()).inspect_err(undo)?;
    [path].into_iter().chain(missing).try_for_each(sync_parent)?;
    Ok(placed)
}

fn sync_parent(path: &Path) -> io::Result<()> {
    File::open(path.parent().unwrap_or(path))?.sync_all()
}

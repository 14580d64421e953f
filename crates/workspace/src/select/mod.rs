//! Which files an archive holds, and which of them are code.

mod code;
mod data;
mod evidence;
mod git;
pub(crate) mod git_index;
mod ignored;
mod limits;
mod summary;

use std::{
    collections::HashSet,
    hash::{BuildHasher, RandomState},
    os::fd::BorrowedFd,
};

use rustix::fs::{AtFlags, FileType, Stat, statat};
use sablon_protocol::Result;

use self::{git::Repositories, limits::Tally};
use crate::{
    ROOTS, WORKSPACE,
    errors::{Reading, list},
    folder::{below, join, kind_of},
    format::manifest::{self, Manifest},
    install::Script,
    walk::{Found, walk},
};
pub(crate) use code::{Purpose, each_of_code, is_code_only_if_tracked};
pub(crate) use data::is_database;
pub(crate) use evidence::Remade;
pub(crate) use ignored::{IGNORE_FILE, Rules, RulesId};
pub(crate) use summary::each_to_ship;
pub use summary::{summarise_code, uncommittable};

/// What a first look at a volume decided. It holds no list of files, since there may be millions.
pub(crate) struct Selection<'a> {
    volume: BorrowedFd<'a>,
    hasher: RandomState,
    left_out: HashSet<u64>,
    pub manifest: Manifest,
    pub bytes: u64,
}

enum Verdict {
    /// It stays, and the folders inside are judged in their turn.
    Enter,
    KeepWhole,
    LeaveOut,
}

impl<'a> Selection<'a> {
    pub(crate) fn survey(volume: BorrowedFd<'a>, keep: &[String]) -> Result<Self> {
        let keep: Vec<_> = keep.iter().filter_map(|path| in_workspace(path)).collect();
        let mut repositories = Repositories::new(volume);
        let mut script = Script::new(volume);
        let (hasher, mut left_out) = (RandomState::new(), HashSet::new());
        let (mut manifest, mut bytes) = (Manifest::new(), 0_u64);

        let judge = |folder: &Found| {
            let Some(remade) = Remade::recognise(folder) else {
                // What these hold is not the project's to install, however it looks.
                let sealed = matches!(folder.name, b".git" | b"node_modules");
                return Ok(if sealed { Verdict::KeepWhole } else { Verdict::Enter });
            };
            // A folder goes whole or not at all, as an install would wipe a part that stayed.
            let stays = keep.iter().any(|kept| overlap(kept, folder.path))
                || repositories.track_files_in(folder.path)?
                || !script.remake(remade, folder);
            if stays {
                return Ok(Verdict::KeepWhole);
            }
            left_out.insert(hasher.hash_one(folder.path));
            list(&mut manifest.left_out, folder.path);
            Ok(Verdict::LeaveOut)
        };
        each_file(volume, judge, |path, stat| {
            match kind_of(stat) {
                FileType::RegularFile => bytes = bytes.saturating_add(stat.st_size as u64),
                kind if !is_archived(kind) => list(&mut manifest.skipped, path),
                _ => {}
            }
            Ok(())
        })?;

        manifest.left_out.sort();
        manifest.skipped.sort();
        manifest.install = script.finish();
        Ok(Self { volume, hasher, left_out, manifest, bytes })
    }

    /// Visits what the archive is to hold, each folder before what is in it.
    pub(crate) fn each(&self, mut visit: impl FnMut(&[u8], &Stat) -> Result<()>) -> Result<()> {
        let judge = |folder: &Found| {
            let left_out = self.left_out.contains(&self.hasher.hash_one(folder.path));
            Ok(if left_out { Verdict::LeaveOut } else { Verdict::Enter })
        };
        each_file(self.volume, judge, |path, stat| {
            if is_archived(kind_of(stat)) { visit(path, stat) } else { Ok(()) }
        })
    }
}

/// Visits a folder on someone's own machine, but for what an install makes again.
pub(crate) fn each_to_import(
    folder: BorrowedFd,
    mut visit: impl FnMut(&[u8], &Stat) -> Result<()>,
) -> Result<()> {
    // An archive that was unzipped is known again by its first entry.
    let manifest = manifest::NAME.as_bytes();
    let stat = statat(folder, manifest, AtFlags::SYMLINK_NOFOLLOW).ok();
    let first = stat.filter(|stat| kind_of(stat).is_file());
    first.map(|stat| visit(manifest, &stat)).transpose()?;
    let mut repositories = Repositories::new(folder);
    walk(folder, b".", true, |found, judging| {
        let Some(path) = found.path.strip_prefix(b"./") else { return Ok(Some(true)) };
        if first.is_some() && path == manifest {
            return Ok(None);
        }
        let is_remade = judging && found.kind.is_dir() && Remade::recognise(found).is_some();
        if is_remade && !repositories.track_files_in(found.path)? || !is_archived(found.kind) {
            return Ok(None);
        }
        let stat = found.parent.stat(found.name).unless_vanished(path)?;
        stat.map(|stat| visit(path, &stat)).transpose()?;
        Ok(Some(judging && !is_remade && found.name != b".git"))
    })
}

/// Sockets mean nothing without their process, nor devices on another machine.
pub(crate) fn is_archived(kind: FileType) -> bool {
    use FileType::{Directory, Fifo, RegularFile, Symlink};
    matches!(kind, RegularFile | Directory | Symlink | Fifo)
}

fn each_file(
    volume: BorrowedFd,
    mut judge: impl FnMut(&Found) -> Result<Verdict>,
    mut visit: impl FnMut(&[u8], &Stat) -> Result<()>,
) -> Result<()> {
    let mut tally = Tally::default();
    ROOTS.into_iter().try_for_each(|root| {
        walk(volume, root.as_bytes(), root == WORKSPACE, |found, judging| {
            let judged = judging && found.kind.is_dir();
            let judging_inside = match if judged { judge(found)? } else { Verdict::KeepWhole } {
                Verdict::Enter => true,
                Verdict::KeepWhole => false,
                Verdict::LeaveOut => return Ok(None),
            };
            let Some(stat) = found.parent.stat(found.name).unless_vanished(found.path)? else {
                return Ok(None);
            };
            tally.count(found.path, &stat)?;
            visit(found.path, &stat)?;
            Ok(kind_of(&stat).is_dir().then_some(judging_inside))
        })
    })
}

/// A path of the keep list as a path on the volume, however loosely it was typed.
fn in_workspace(path: &str) -> Option<Vec<u8>> {
    let names = path.split('/').filter(|name| !matches!(*name, "" | "."));
    let path = (!path.is_empty()).then_some(names)?;
    Some(path.fold(WORKSPACE.into(), |path, name| join(&path, name.as_bytes())))
}

fn overlap(a: &[u8], b: &[u8]) -> bool {
    below(a, b).or(below(b, a)).is_some()
}

//! Reads an archive back, or a zip that a person has supplied in its place.

mod archive;
mod content;
mod item;
mod layout;
mod listing;
mod origin;
mod restore;
mod scan;
pub(crate) mod target;
mod window;

use std::{fs::File, os::fd::BorrowedFd};

use rustix::{fs::fstatvfs, io::Errno};
use sablon_protocol::{
    OrInternal, Result,
    archive::{Contents, Progress, Unpacked},
};

use self::{archive::Archive, restore::Restore};
use crate::{
    ROOTS, VERSIONS, WORKSPACE,
    errors::{Fault, not_imported},
    install::Script,
    work::{Report, pool},
};

/// By how much the sparse files of an import may exceed the disk. Zeros never fill it but take time
/// to inflate, and anyone can make a zip that looks like ours.
const MAX_HOLES: u64 = 16 << 30;

/// What to do about a zip that is not whole.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Damage {
    Refuse,
    /// Take every entry that can be read whole, and list the others.
    Salvage,
}

/// Inflates every entry and checks it, writing nothing. Progress is in bytes read from the zip.
pub fn verify(zip: &File, progress: &(dyn Fn(Progress) + Sync)) -> Result<()> {
    pool()?.install(|| {
        let archive = Archive::open(zip, Damage::Refuse, progress)?;
        archive.check()?;
        archive.meter.finish();
        Ok(())
    })
}

/// Unpacks a zip into a volume whose folders are empty. Progress is in bytes read from the zip.
///
/// The volume is not synced, and after an error it may hold some of the files.
pub fn unpack(
    zip: &File,
    volume: BorrowedFd,
    damage: Damage,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Unpacked> {
    pool()?.install(|| restore(Archive::open(zip, damage, progress)?, volume))
}

/// Only the workspace and its versions, for a look at the code of a sandbox that is archived.
pub fn unpack_code(zip: &File, volume: BorrowedFd, progress: Report) -> Result<()> {
    pool()?.install(|| {
        let archive = Archive::open(zip, Damage::Refuse, progress)?;
        Restore::run(&archive, volume, &[WORKSPACE, VERSIONS]).map(drop)
    })
}

/// As [`unpack`], for a zip that a project is to be made from.
pub fn import(zip: &File, volume: BorrowedFd, progress: Report) -> Result<Contents> {
    let disk = fstatvfs(volume).or_internal("measuring a volume")?;
    let imported = pool()?.install(|| {
        let archive = Archive::open_to_import(zip, progress)?;
        let room = disk.f_bavail * disk.f_frsize + if archive.is_ours { MAX_HOLES } else { 0 };
        match archive.first_beyond(room) {
            Some(name) => Err(Fault::from(Errno::NOSPC).at(&name)),
            None => restore(archive, volume),
        }
    });
    imported.map(|unpacked| unpacked.contents).map_err(not_imported)
}

fn restore(mut archive: Archive, volume: BorrowedFd) -> Result<Unpacked> {
    let (entries, bytes) = Restore::run(&archive, volume, &ROOTS)?;
    let contents = match archive.manifest.take() {
        Some(manifest) => manifest.into_contents(entries, bytes),
        None => Contents { entries, bytes, install: Script::infer(volume)?, ..Contents::default() },
    };
    archive.meter.finish();
    Ok(Unpacked { contents, lost: archive.into_lost() })
}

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

use sablon_protocol::{
    Result,
    archive::{Contents, Progress, Unpacked},
};

use self::{archive::Archive, restore::Restore};
use crate::{install::Script, work::pool};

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
    pool()?.install(|| {
        let mut archive = Archive::open(zip, damage, progress)?;
        let (entries, bytes) = Restore::run(&archive, volume)?;
        let contents = match archive.manifest.take() {
            Some(manifest) => manifest.into_contents(entries, bytes),
            None => {
                Contents { entries, bytes, install: Script::infer(volume)?, ..Contents::default() }
            }
        };
        archive.meter.finish();
        Ok(Unpacked { contents, lost: archive.into_lost() })
    })
}

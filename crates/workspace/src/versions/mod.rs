//! Versions of the code: commits in a bare repository of our own, in the volume's `versions/`.
//!
//! Git is never run and no configuration is read, so a file's bytes are kept exactly. Each commit
//! has a tag and no parent, so that any version can be removed. The repository may have come from
//! someone's zip, and is trusted no more than the workspace.

mod changes;
mod diff;
mod known;
mod list;
mod objects;
mod prune;
mod repository;
mod restore;
mod save;
mod trees;

use std::io;

use gix_hash::ObjectId;
use sablon_protocol::{Code, Error, Result, code::Tree};

pub use self::{diff::diff, list::list, prune::prune, restore::restore, save::save};
use crate::errors::is_disk_full;

const MAX_FILES: usize = 200_000;
const MAX_FILE_BYTES: u64 = 25 << 20;
/// What the kernel takes at once.
const MAX_PATH: usize = 4000;

fn id_of(tree: &Tree) -> Result<ObjectId> {
    ObjectId::from_hex(tree.0.as_bytes()).map_err(|_| damaged())
}

fn damaged() -> Error {
    Code::Conflict.because("The files of this version are missing or damaged.")
}

fn unwritable(error: impl Into<io::Error>) -> Error {
    match error.into() {
        error if is_disk_full(&error) => Code::DiskFull.because(
            "The project's disk is too full for this. Remove files or old versions, or give it a \
             larger disk.",
        ),
        error => Code::Internal.because(format!("Cannot write the version: {error}.")),
    }
}

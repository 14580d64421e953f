//! Backing up an installation while it serves, and restoring one. Runs as root, beside the server.
//! `docs/backups.md` describes the file.
//!
//! The database is copied at one instant, and every file that the copy names is opened at once.
//! Archives and layers never change, and a volume is only ever replaced whole, so whatever the
//! server does from then on, the open files still match the records.

mod format;
mod images;
mod inventory;
mod reading;
mod restore;
mod write;

use std::path::PathBuf;

pub use format::{Heading, Summary};
pub use reading::check;
pub use restore::{restore, was_cut_off};
use sablon_machine::Paths;
pub use write::write;

/// Where an installation keeps things.
pub struct Installation {
    pub paths: Paths,
    pub cache_dir: PathBuf,
    pub archive_dir: PathBuf,
    /// What the settings give, in place of the data folder's file.
    pub secret_key: Option<[u8; 32]>,
}

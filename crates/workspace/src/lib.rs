//! Which of a sandbox's files count, the zips that hold them, and the versions of its code.
//! `docs/archive-format.md` describes the zip.
//!
//! Both the files and the zips are hostile: everything is reached from the volume's handle, and no
//! symlink is ever followed.

mod errors;
mod folder;
mod format;
mod install;
mod logs;
mod pack;
mod select;
mod unpack;
pub mod versions;
mod walk;
mod work;

pub use install::fresh::{INSTALL_FUNCTIONS, install_commands};
pub use logs::read_log;
pub use pack::{pack, pack_code};
pub use select::summarise_code;
pub use unpack::{Damage, unpack, verify};

const WORKSPACE: &str = "workspace";

/// The folders of a volume that an archive holds.
const ROOTS: [&str; 4] = [WORKSPACE, "data", "versions", "logs"];

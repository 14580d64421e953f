//! Which of a sandbox's files count, and the zip that holds them. `docs/archive-format.md`
//! describes the zip.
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
mod walk;
mod work;

pub use logs::read_log;
pub use pack::pack;
pub use unpack::{Damage, unpack, verify};

const WORKSPACE: &str = "workspace";

/// The folders of a volume that an archive holds.
const ROOTS: [&str; 4] = [WORKSPACE, "data", "versions", "logs"];

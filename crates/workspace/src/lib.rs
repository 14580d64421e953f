//! Which of a sandbox's files count, the zips that hold them, and the versions of its code.
//! `docs/archive-format.md` describes the zip.
//!
//! Both the files and the zips are hostile: everything is reached from the volume's handle, and no
//! symlink is ever followed.
//!
//! On macOS, the CLI needs [`pack_folder`] alone.
#![cfg_attr(not(target_os = "linux"), allow(dead_code, unused_imports))]

mod dev_server;
mod errors;
mod folder;
mod format;
#[cfg(debug_assertions)]
pub mod fuzzing;
mod install;
mod logs;
mod pack;
mod select;
#[cfg(target_os = "linux")]
mod unpack;
#[cfg(target_os = "linux")]
pub mod versions;
mod walk;
mod work;

pub use dev_server::dev_server;
pub use install::fresh::{INSTALL_FUNCTIONS, install_commands};
pub use install::infer_install;
pub use logs::read_log;
pub use pack::{pack, pack_code, pack_folder};
pub use select::{summarise_code, uncommittable};
#[cfg(target_os = "linux")]
pub use unpack::{Damage, import, unpack, unpack_code, verify};

const WORKSPACE: &str = "workspace";
const VERSIONS: &str = "versions";

/// The folders of a volume that an archive holds.
const ROOTS: [&str; 4] = [WORKSPACE, "data", VERSIONS, "logs"];

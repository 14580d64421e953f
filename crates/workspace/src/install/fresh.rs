//! Installs for code that comes with nothing installed, as a build's does.

use std::os::fd::BorrowedFd;

use super::{node, python};
use crate::{WORKSPACE, folder::Folder};

/// The shell functions that the commands below call.
pub const INSTALL_FUNCTIONS: &str = concat!(include_str!("node.sh"), include_str!("python.sh"));

/// The commands for the Node and for the Python packages of the `workspace` in that folder.
pub fn install_commands(volume: BorrowedFd) -> [Option<String>; 2] {
    let top = WORKSPACE.as_bytes();
    let has_packages = Folder::open(volume, top).is_ok_and(|top| node::lacks_packages(&top));
    let steps = [node::install(volume, top).filter(|_| has_packages), python::infer(volume, top)];
    steps.map(|step| Some(step?.commands))
}

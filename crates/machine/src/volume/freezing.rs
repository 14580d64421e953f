//! Holds a file system still, so that a copy of its image is whole.

#![allow(unsafe_code)]

use std::os::fd::BorrowedFd;

use anyhow::{Context, Result};
use rustix::ioctl::{NoArg, Opcode, ioctl, opcode};
use sablon_protocol::step;

use super::Volume;

const FIFREEZE: Opcode = opcode::read_write::<i32>(b'X', 119);
const FITHAW: Opcode = opcode::read_write::<i32>(b'X', 120);

impl Volume {
    /// Everything is written out first, and writers wait until the end.
    pub(super) fn while_frozen(&self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        // SAFETY: the kernel does not read this request's argument.
        unsafe { ioctl(self.root(), NoArg::<FIFREEZE>::new()) }
            .context("cannot freeze a volume")?;
        let worked = step("copy-frozen").map_err(Into::into).and_then(|()| work());
        thaw(self.root()).context("cannot thaw a volume").and(worked)
    }
}

/// It fails on one that is not frozen.
pub(super) fn thaw(root: BorrowedFd) -> rustix::io::Result<()> {
    // SAFETY: the kernel does not read this request's argument.
    unsafe { ioctl(root, NoArg::<FITHAW>::new()) }
}

//! A swap file of our own, made when a paused sandbox first needs one and the host has none.

#![allow(unsafe_code)]

use std::{
    env,
    ffi::CString,
    fs::{self, File},
    io,
    os::unix::{ffi::OsStrExt, fs::OpenOptionsExt},
    path::Path,
    process::Command,
};

use anyhow::{Context, Result};
use rustix::fs::{FallocateFlags, IFlags, fallocate, ioctl_setflags};
use serde::{Deserialize, Serialize};

use crate::{
    Paths, paths,
    pressure::{free_disk, meminfo},
    program,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Swap {
    Auto,
    /// Memory stays where it is, even on a host that has swap.
    Off,
    Bytes(u64),
}

impl Swap {
    /// Says whether there is swap to use now. Blocks.
    pub(crate) fn provide(self, paths: &Paths) -> Result<bool> {
        let size = match self {
            Self::Off => return Ok(false),
            _ if meminfo("SwapTotal:") > 0 => return Ok(true),
            // The kubelet refuses to start on a node that has swap.
            Self::Auto if env::var_os("KUBERNETES_SERVICE_HOST").is_some() => return Ok(false),
            Self::Auto => meminfo("MemTotal:").min(free_disk(paths.data_dir())? / 10),
            Self::Bytes(size) => size,
        };
        let file = paths.swap();
        make(&file, size)
            .inspect_err(|_| _ = fs::remove_file(&file))
            .context("cannot make swap")?;
        tracing::info!("made {} MB of swap for paused sandboxes", size >> 20);
        Ok(true)
    }
}

fn make(path: &Path, size: u64) -> Result<()> {
    paths::remove_if_present(path)?;
    let file = File::options().write(true).create_new(true).mode(0o600).open(path)?;
    // btrfs needs this, and the others refuse it.
    _ = ioctl_setflags(&file, IFlags::NOCOW);
    fallocate(&file, FallocateFlags::empty(), 0, size)?;
    program::run(Command::new("mkswap").arg(path))?;
    let path = CString::new(path.as_os_str().as_bytes())?;
    // SAFETY: the path outlives the call.
    let result = unsafe { libc::swapon(path.as_ptr(), 0) };
    if result == 0 { Ok(()) } else { Err(io::Error::last_os_error().into()) }
}

pub(crate) fn remove(paths: &Paths) -> Result<()> {
    let path = CString::new(paths.swap().as_os_str().as_bytes())?;
    // SAFETY: the path outlives the call. If the file stays in use, removing it says so.
    unsafe { libc::swapoff(path.as_ptr()) };
    paths::remove_if_present(&paths.swap())
}

//! Lets the runtime wait on a descriptor that it has no type for.

use std::{io, os::fd::OwnedFd};

use rustix::io::ioctl_fionbio;
use tokio::io::unix::AsyncFd;

#[allow(unsafe_code)]
pub(crate) fn register(descriptor: OwnedFd) -> io::Result<AsyncFd<OwnedFd>> {
    ioctl_fionbio(&descriptor, true)?;
    // SAFETY: an `OwnedFd` stays open and the same until it is dropped.
    Ok(unsafe { AsyncFd::register(descriptor) }?)
}

//! Waiting on the kernel's notices, which come through descriptors.

use std::{io, os::fd::OwnedFd};

use tokio::io::{Interest, unix::AsyncFd};

#[allow(unsafe_code)]
pub(crate) fn watch(descriptor: OwnedFd, interest: Interest) -> io::Result<AsyncFd<OwnedFd>> {
    // SAFETY: nothing can close or replace a descriptor that the `AsyncFd` owns.
    Ok(unsafe { AsyncFd::register_with_interest(descriptor, interest) }?)
}

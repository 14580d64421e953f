//! A slot gives a container its range of user ids and its network address. Claims are links in a
//! folder that all instances share, so no two containers on the host have an id in common.

use std::{
    fs,
    io::ErrorKind,
    os::unix::fs::symlink,
    sync::atomic::{AtomicU16, Ordering::Relaxed},
};

use anyhow::{Result, bail};
use sablon_network::SLOTS;
use sablon_protocol::Id;
use serde::{Deserialize, Serialize};

use crate::{Paths, paths};

pub(crate) const IDS_PER_SLOT: u32 = 1 << 16;
/// Above the ranges that `useradd` and LXD hand out.
const FIRST_ID: u32 = 1 << 30;
const _: () = assert!(SLOTS as u32 <= FIRST_ID / IDS_PER_SLOT, "ids stay below 2³¹");

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Slot(pub(crate) u16);

impl Slot {
    pub(crate) fn claim(paths: &Paths, container: &Id) -> Result<Self> {
        // In turn, so that a slot rests while the kernel clears up after its last container.
        static NEXT: AtomicU16 = AtomicU16::new(0);
        for _ in 0..SLOTS {
            let slot = NEXT.fetch_add(1, Relaxed) % SLOTS;
            match symlink(paths.bundle(container), paths.slots().join(slot.to_string())) {
                Ok(()) => return Ok(Self(slot)),
                Err(taken) if taken.kind() == ErrorKind::AlreadyExists => {}
                Err(error) => return Err(error.into()),
            }
        }
        bail!("this host has {SLOTS} containers, and can hold no more")
    }

    /// Safe to repeat: a claim that has passed to another container is left alone.
    pub(crate) fn release(self, paths: &Paths, container: &Id) -> Result<()> {
        let claim = paths.slots().join(self.0.to_string());
        if fs::read_link(&claim).is_ok_and(|holder| holder == paths.bundle(container)) {
            fs::remove_file(claim)?;
        }
        Ok(())
    }

    /// Releases the claims of this instance's containers that no longer exist.
    pub(crate) fn release_abandoned(paths: &Paths) -> Result<()> {
        for claim in paths::entries(&paths.slots())? {
            let holder = fs::read_link(&claim);
            if holder.is_ok_and(|it| it.starts_with(paths.containers()) && !it.exists()) {
                fs::remove_file(claim)?;
            }
        }
        Ok(())
    }

    /// The host's id for the container's root.
    pub(crate) fn root_id(self) -> u32 {
        FIRST_ID + u32::from(self.0) * IDS_PER_SLOT
    }
}

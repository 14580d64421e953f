//! A volume's file system. Its files carry the container's own ids, so any slot can use it.

use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use anyhow::{Context, Result};
use rustix::{
    fs::{AtFlags, Gid, Mode, OFlags, Uid, chownat, mkdirat, openat, syncfs},
    io::Errno,
    mount::{
        FsMountFlags, FsOpenFlags, MountAttrFlags, fsconfig_create, fsconfig_set_flag,
        fsconfig_set_string, fsmount, fsopen,
    },
};
use sablon_protocol::guest;

use super::loop_device::{self, LoopDevice};

pub(crate) const LOGS: &str = "logs";

/// The folders that a container sees: the name on the volume, the path inside, and the owner.
/// The volume's top is not among them, so nobody inside can put a link in their place.
pub(crate) const FOLDERS: [(&str, &str, u32); 3] = [
    ("workspace", guest::WORKSPACE, guest::USER_ID),
    ("data", guest::DATA, guest::USER_ID),
    (LOGS, guest::LOGS, 0),
];

pub(crate) struct Volume {
    pub(crate) device: u32,
    root: OwnedFd,
}

impl Volume {
    pub(super) fn mount(device: &LoopDevice) -> Result<Self> {
        let mount = detached_mount(device.number).context("cannot mount a volume")?;
        let root = openat(mount, ".", OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())?;
        for (name, _, owner) in FOLDERS {
            let (uid, gid) = (Uid::from_raw(owner), Gid::from_raw(owner));
            match mkdirat(&root, name, Mode::from(0o755)) {
                Err(Errno::EXIST) => {}
                made => made.and(chownat(&root, name, Some(uid), Some(gid), AtFlags::empty()))?,
            }
        }
        Ok(Self { device: device.number, root })
    }

    /// Another mount of the same file system, attached nowhere yet.
    pub(crate) fn mount_again(&self) -> Result<OwnedFd> {
        Ok(detached_mount(self.device)?)
    }

    pub(crate) fn root(&self) -> BorrowedFd<'_> {
        self.root.as_fd()
    }

    pub(crate) fn sync(&self) -> Result<()> {
        syncfs(&self.root).context("cannot sync a volume")
    }
}

fn detached_mount(device: u32) -> rustix::io::Result<OwnedFd> {
    let context = fsopen("ext4", FsOpenFlags::FSOPEN_CLOEXEC)?;
    fsconfig_set_string(&context, "source", loop_device::path(device))?;
    // Freed blocks go back to the host, and unused ones, being holes, need no zeroing.
    fsconfig_set_flag(&context, "discard")?;
    fsconfig_set_flag(&context, "noinit_itable")?;
    fsconfig_create(&context)?;
    fsmount(&context, FsMountFlags::FSMOUNT_CLOEXEC, MountAttrFlags::MOUNT_ATTR_NODEV)
}

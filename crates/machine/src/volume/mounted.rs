//! A volume's file system. Its files carry the container's own ids, so any slot can use it.

use std::{
    fs,
    os::fd::{AsFd, BorrowedFd, OwnedFd},
    sync::Arc,
};

use anyhow::{Context, Result};
use rustix::{
    fs::{
        AtFlags, FallocateFlags, Gid, Mode, OFlags, Uid, chownat, fallocate, fstatvfs, mkdirat,
        openat, renameat, syncfs, unlinkat,
    },
    io::Errno,
    mount::{
        FsMountFlags, FsOpenFlags, MountAttrFlags, fsconfig_create, fsconfig_set_flag,
        fsconfig_set_string, fsmount, fsopen,
    },
};
use sablon_protocol::{Id, guest};

use super::loop_device::{self, LoopDevice};

pub(crate) const LOGS: &str = "logs";
const BALLAST: &str = "ballast";
const BALLAST_BYTES: u64 = 2 << 20;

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
        // The last process may have died while it was copying it.
        _ = super::freezing::thaw(root.as_fd());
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

    /// Used and free bytes.
    pub(crate) fn space(&self) -> Option<(u64, u64)> {
        let disk = fstatvfs(&self.root).ok()?;
        // With no inode left, no file can be made.
        let free = if disk.f_favail == 0 { 0 } else { disk.f_bavail };
        Some(((disk.f_blocks - disk.f_bfree) * disk.f_frsize, free * disk.f_frsize))
    }

    /// A volume that was full may need a little more room once it has been through an archive, and
    /// a container cannot start with none. The ballast is that room, kept from users' files.
    pub(crate) fn take_on_ballast(&self) -> rustix::io::Result<()> {
        let for_the_guest = BALLAST_BYTES / 4;
        let size = self.space().map_or(0, |(_, free)| free.saturating_sub(for_the_guest));
        let flags = OFlags::CREATE | OFlags::WRONLY | OFlags::CLOEXEC;
        let ballast = openat(&self.root, BALLAST, flags, Mode::empty())?;
        fallocate(ballast, FallocateFlags::empty(), 0, size.min(BALLAST_BYTES))
    }

    /// Freed blocks can be used only once that is on disk.
    pub(crate) fn drop_ballast_if_full(&self) {
        if self.space().is_some_and(|(_, free)| free < BALLAST_BYTES) {
            _ = unlinkat(&self.root, BALLAST, AtFlags::empty()).and_then(|()| syncfs(&self.root));
        }
    }

    /// Whether the kernel has met damage in it.
    pub(crate) fn has_errors(&self) -> bool {
        let count = fs::read_to_string(format!("/sys/fs/ext4/loop{}/errors_count", self.device));
        count.is_ok_and(|count| count.trim() != "0")
    }

    /// Moves the files whose names a check could not find to where their owner sees them.
    pub(super) fn with_orphans_in_sight(self: Arc<Self>) -> Result<Arc<Self>> {
        if unlinkat(&self.root, "lost+found", AtFlags::REMOVEDIR) == Err(Errno::NOTEMPTY) {
            let owner = Some(Uid::from_raw(guest::USER_ID));
            chownat(&self.root, "lost+found", owner, None, AtFlags::empty())?;
            let in_sight = format!("workspace/lost+found-{}", Id::random());
            renameat(&self.root, "lost+found", &self.root, in_sight)?;
        }
        Ok(self)
    }

    pub(crate) fn sync(&self) -> Result<()> {
        syncfs(&self.root).context("cannot sync a volume")
    }
}

pub(crate) fn detached_mount(device: u32) -> rustix::io::Result<OwnedFd> {
    let context = fsopen("ext4", FsOpenFlags::FSOPEN_CLOEXEC)?;
    fsconfig_set_string(&context, "source", loop_device::path(device))?;
    // Freed blocks go back to the host, and unused ones, being holes, need no zeroing.
    fsconfig_set_flag(&context, "discard")?;
    fsconfig_set_flag(&context, "noinit_itable")?;
    fsconfig_create(&context)?;
    fsmount(&context, FsMountFlags::FSMOUNT_CLOEXEC, MountAttrFlags::MOUNT_ATTR_NODEV)
}

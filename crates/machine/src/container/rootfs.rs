//! Mounts a container's files in its bundle. Images and volumes hold the container's own ids, and
//! are seen through idmapped mounts, so one image serves every slot and no tree is ever chowned.

#![allow(unsafe_code)]

use std::{
    ffi::CString,
    fs, io,
    os::fd::{AsRawFd, BorrowedFd, OwnedFd},
    path::Path,
    process::Command,
};

use anyhow::{Context, Result};
use rustix::{
    fs::{CWD, Mode, mkdirat},
    io::Errno,
    mount::{
        MountFlags, MountPropagationFlags, MoveMountFlags, OpenTreeFlags, mount, mount_change,
        move_mount, open_tree,
    },
    thread::{UnshareFlags, capabilities, set_capabilities, unshare_unsafe},
};

use crate::{program, slots::Slot, volume::Volume};

pub(super) const ROOTFS: &str = "rootfs";
pub(super) const VOLUME: &str = "volume";
/// Another sandbox's volume, for its `/data`.
pub(super) const BORROWED: &str = "borrowed";
/// The container's writable layer, on the volume so that it counts against the disk limit.
const LAYER: &str = "layer";

/// Moves the calling thread into a mount namespace of its own, for good.
pub(super) fn stage(
    bundle: &Path,
    highest_first: &[&Path],
    volume: &Volume,
    borrowed: Option<&Volume>,
    slot: Slot,
    user_namespace: BorrowedFd,
    keeps_layer: bool,
) -> Result<()> {
    // SAFETY: the table of descriptors is not among what is unshared.
    unsafe { unshare_unsafe(UnshareFlags::NEWNS) }?;
    mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)?;

    let clone = OpenTreeFlags::OPEN_TREE_CLONE | OpenTreeFlags::OPEN_TREE_CLOEXEC;
    let mut trees = vec![(VOLUME.to_owned(), volume.mount_again()?)];
    if let Some(borrowed) = borrowed {
        trees.push((BORROWED.into(), borrowed.mount_again()?));
    }
    let mut lower = Vec::new();
    for (index, layer) in highest_first.iter().enumerate() {
        let name = format!("layer{index}");
        lower.push(bundle.join(&name).display().to_string());
        trees.push((name, open_tree(CWD, *layer, clone)?));
    }
    for (name, tree) in trees {
        map_ids(&tree, user_namespace).with_context(|| format!("cannot idmap the {name}"))?;
        fs::create_dir(bundle.join(&name))?;
        move_mount(tree, "", CWD, bundle.join(name), MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH)?;
    }
    renew_layer(bundle, volume, keeps_layer)?;

    // `volatile` skips every sync of the layer, which is most often thrown away with the
    // container. One that is kept is synced with its volume.
    let options = format!(
        "lowerdir={1},upperdir={0}/{VOLUME}/{LAYER}/upper,\
         workdir={0}/{VOLUME}/{LAYER}/work,redirect_dir=on,metacopy=off,index=off,volatile",
        bundle.display(),
        lower.join(":")
    );
    let (options, rootfs) = (CString::new(options)?, bundle.join(ROOTFS));
    fs::create_dir(&rootfs)?;
    // Overlayfs writes as whoever mounted it. The host's root has no id on the volume, and would
    // get a mount that is silently read-only.
    create_files_as(slot.root_id())?;
    let mounted = mount("overlay", rootfs, "overlay", MountFlags::NODEV, &*options);
    create_files_as(0)?;
    mounted.context("cannot mount the overlay")
}

/// Removing the last layer and the ballast first makes room for it even on a full volume.
fn renew_layer(bundle: &Path, volume: &Volume, keeps_files: bool) -> Result<()> {
    volume.drop_ballast_if_full();
    let layer = bundle.join(VOLUME).join(LAYER);
    if layer.exists() {
        // Its depth is the user's choice: `rm` copes with any, and `remove_dir_all` does not.
        // It goes through the plain mount, since the host's root has no id on the mapped one.
        let top = format!("/proc/{}/fd/{}", std::process::id(), volume.root().as_raw_fd());
        // The guest must be ours, since it runs before the sandbox's own network rules do.
        let stale: &[_] = if keeps_files { &["work", "upper/.sablon"] } else { &[""] };
        let stale = stale.iter().map(|path| format!("{LAYER}/{path}"));
        program::run(Command::new("rm").arg("-rf").args(stale).current_dir(top))?;
    }
    for folder in ["", "upper", "work"] {
        match mkdirat(volume.root(), format!("{LAYER}/{folder}"), Mode::from(0o755)) {
            Err(Errno::EXIST) if keeps_files => {}
            made => made?,
        }
    }
    Ok(())
}

pub(crate) fn map_ids(tree: &OwnedFd, user_namespace: BorrowedFd) -> io::Result<()> {
    let attributes = libc::mount_attr {
        attr_set: libc::MOUNT_ATTR_IDMAP | libc::MOUNT_ATTR_NODEV,
        attr_clr: libc::MOUNT_ATTR_NOSUID | libc::MOUNT_ATTR_NOEXEC,
        propagation: 0,
        userns_fd: user_namespace.as_raw_fd() as u64,
    };
    let (tree, path, size) = (tree.as_raw_fd(), c"".as_ptr(), size_of_val(&attributes));
    // SAFETY: the path and the attributes outlive the call, and the size is theirs.
    let result = unsafe {
        libc::syscall(libc::SYS_mount_setattr, tree, path, libc::AT_EMPTY_PATH, &attributes, size)
    };
    if result == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// Changes the calling thread's file system ids, and keeps its capabilities.
fn create_files_as(id: u32) -> io::Result<()> {
    let privileges = capabilities(None)?;
    // SAFETY: these take plain integers, and touch only the calling thread.
    unsafe {
        libc::setfsgid(id);
        libc::setfsuid(id);
    }
    Ok(set_capabilities(None, privileges)?)
}

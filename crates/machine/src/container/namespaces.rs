//! A container's user and network namespaces. They are made ahead of the runtime, because its
//! mounts are mapped through the one and its network is plugged into the other.

#![allow(unsafe_code)]

use std::{
    fs::{self, File},
    io,
    os::unix::process::CommandExt,
    process::{Command, Stdio},
};

use anyhow::{Context, Result};
use rustix::thread::{
    Gid, Uid, UnshareFlags, capabilities, set_capabilities, set_keep_capabilities,
    set_thread_res_gid, set_thread_res_uid, unshare_unsafe,
};

use crate::slots::{IDS_PER_SLOT, Slot};

pub(crate) struct Namespaces {
    pub(crate) user: File,
    pub(crate) network: File,
}

impl Namespaces {
    pub(crate) fn new(slot: Slot) -> Result<Self> {
        // Only a process can make a user namespace. This one lives until its input closes.
        let mut command = Command::new("/bin/cat");
        command.env_clear().stdin(Stdio::piped()).stdout(Stdio::null());
        // SAFETY: the closure makes only system calls, which is safe between fork and exec.
        unsafe { command.pre_exec(move || unshare_as(slot.root_id())) };
        let mut holder = command.spawn().context("cannot make a user namespace")?;
        let namespaces = Self::of(holder.id(), slot);
        holder.wait()?;
        namespaces.context("cannot map a user namespace")
    }

    fn of(holder: u32, slot: Slot) -> io::Result<Self> {
        for map in ["uid_map", "gid_map"] {
            let range = format!("0 {} {IDS_PER_SLOT}", slot.root_id());
            fs::write(format!("/proc/{holder}/{map}"), range)?;
        }
        let open = |kind| File::open(format!("/proc/{holder}/ns/{kind}"));
        Ok(Self { user: open("user")?, network: open("net")? })
    }
}

/// The kernel counts inotify watches, queued signals and the like against whoever made a user
/// namespace. With an owner of its own, a sandbox cannot use up the host's or a neighbour's.
fn unshare_as(owner: u32) -> io::Result<()> {
    let privileges = capabilities(None)?;
    let (uid, gid) = (Uid::from_raw(owner), Gid::from_raw(owner));
    set_keep_capabilities(true)?;
    set_thread_res_gid(gid, gid, gid)?;
    set_thread_res_uid(uid, uid, uid)?;
    // Many hosts let only the privileged make user namespaces.
    set_capabilities(None, privileges)?;
    // SAFETY: the table of descriptors is not among what is unshared.
    Ok(unsafe { unshare_unsafe(UnshareFlags::NEWUSER | UnshareFlags::NEWNET) }?)
}

//! How a container on gVisor differs from one on the host's kernel.
//!
//! What runs on the host is gVisor's kernel, the sentry, in the container's cgroup and with its
//! ids. Freezing, killing and watching work on that as they do on a guest, and it passes SIGTERM on.

use std::{
    fs::{self, File},
    io,
    os::fd::AsFd,
    panic::resume_unwind,
    path::Path,
    process::Command,
    thread,
};

use rustix::thread::move_into_link_name_space;
use sablon_protocol::{guest, machine::Fittings};
use serde_json::{Value, json};

use crate::slots::{IDS_PER_SLOT, Slot};

/// The day of the oldest release that is known to work.
pub(crate) const OLDEST_RELEASE: u32 = 20240729;

/// For each account inside.
const MAX_TASKS: u32 = 1024;
/// The sentry needs a few of the host's for each, and dies if it is refused one.
const MAX_HOST_TASKS: u32 = 8 * MAX_TASKS;

/// gVisor's user namespaces are too few in features for buildah, which takes these instead.
const NESTING: [&str; 2] = ["CAP_SYS_ADMIN", "CAP_SYS_RESOURCE"];

pub(super) const FLAGS: &[&str] = &[
    // Its own writable layer would be thrown away with the container, even where ours is kept.
    "--overlay2=none",
    // "Host" is the container's own namespace. Debian's release will not start its own network
    // stack on a recent Linux: https://github.com/google/gvisor/issues/10704
    "--network=host",
];

/// gVisor does not apply the configuration's `sysctl`.
pub(super) fn open_ports(network: &File, slot: Slot) -> io::Result<()> {
    let ids = format!("{} {}", slot.root_id(), slot.root_id() + IDS_PER_SLOT - 1);
    let write = || {
        move_into_link_name_space(network.as_fd(), None)?;
        fs::write("/proc/sys/net/ipv4/ip_unprivileged_port_start", "0")?;
        fs::write("/proc/sys/net/ipv4/ping_group_range", ids)
    };
    thread::scope(|scope| scope.spawn(write).join().unwrap_or_else(|panic| resume_unwind(panic)))
}

pub(super) fn adapt(config: &mut Value, fittings: &Fittings) {
    let push = |list: &mut Value, item| list.as_array_mut().map(|list| list.push(item));
    let process = &mut config["process"];
    push(&mut process["args"], guest::ON_GVISOR.into());
    process["rlimits"] = json!([{ "type": "RLIMIT_NPROC", "soft": MAX_TASKS, "hard": MAX_TASKS }]);
    for capability in NESTING.into_iter().filter(|_| fittings.nests) {
        for set in ["bounding", "effective", "permitted"] {
            push(&mut process["capabilities"][set], capability.into());
        }
    }
    // It puts an empty /tmp in memory unless a mount names it, and skips one of an unknown type.
    push(&mut config["mounts"], json!({ "type": "image", "source": "", "destination": "/tmp" }));

    let linux = &mut config["linux"];
    linux["resources"]["pids"]["limit"] = MAX_HOST_TASKS.into();
    // It cannot join a user namespace. Its own has the same ids, which is all that mounts need.
    linux["namespaces"][0] = json!({ "type": "user" });
}

/// From "runsc version release-20240729.0", or Debian's "runsc version 0.0~20240729.0".
pub(crate) fn release(program: &Path) -> Option<u32> {
    let printed = String::from_utf8(Command::new(program).arg("--version").output().ok()?.stdout);
    printed.ok()?.split(|it: char| !it.is_ascii_digit()).find(|it| it.len() == 8)?.parse().ok()
}

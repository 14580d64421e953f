//! What the container's own cgroup says, under v2 or v1.

use std::{fs::File, os::unix::fs::FileExt, sync::LazyLock};

use rustix::process::{Resource, getrlimit};

use crate::gvisor;

static MEMORY_EVENTS: LazyLock<Option<File>> =
    LazyLock::new(|| open(["memory.events", "memory/memory.oom_control"]));

/// How many processes and threads `user` may have. The rest of the cgroup's allowance stays free
/// for the guest, so that files can be read and a fork bomb killed.
pub(super) static USER_TASKS: LazyLock<Option<u64>> = LazyLock::new(|| {
    let most = match *gvisor::IS_KERNEL {
        true => getrlimit(Resource::Nproc).maximum?,
        false => number(&open(["pids.max", "pids/pids.max"])?, "")?,
    };
    Some(most - (most / 8).min(64))
});

/// How many processes the kernel has killed for memory so far.
pub(super) fn memory_kills() -> u64 {
    MEMORY_EVENTS.as_ref().and_then(|events| number(events, "oom_kill ")).unwrap_or(0)
}

fn open(names: [&str; 2]) -> Option<File> {
    names.iter().find_map(|name| File::open(format!("/sys/fs/cgroup/{name}")).ok())
}

fn number(file: &File, label: &str) -> Option<u64> {
    let mut buffer = [0; 512];
    let length = file.read_at(&mut buffer, 0).ok()?;
    let text = str::from_utf8(&buffer[..length]).ok()?;
    text.lines().find_map(|line| line.strip_prefix(label))?.parse().ok()
}

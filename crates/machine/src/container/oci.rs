//! The container's OCI configuration: all of its isolation, in one place.

use std::{fs::File, os::fd::AsRawFd, path::Path};

use sablon_protocol::{
    guest,
    machine::{Fittings, Shape},
};
use serde_json::{Value, json};

use super::{
    namespaces::Namespaces,
    rootfs::{BORROWED, ROOTFS, VOLUME},
};
use crate::{
    cgroup::Cgroup,
    platform::HOSTNAME,
    slots::{IDS_PER_SLOT, Slot},
    volume::FOLDERS,
};

const MAX_TASKS: u32 = 2048;
const MAX_TERMINALS: u32 = 64;
const CPU_PERIOD_MICROS: f64 = 100_000.0;

/// What `sudo` and `dpkg` need. They hold only within the container's user namespace.
const CAPABILITIES: &[&str] = &[
    "CAP_AUDIT_WRITE",
    "CAP_CHOWN",
    "CAP_DAC_OVERRIDE",
    "CAP_FOWNER",
    "CAP_FSETID",
    "CAP_KILL",
    "CAP_NET_BIND_SERVICE",
    "CAP_SETFCAP",
    "CAP_SETGID",
    "CAP_SETPCAP",
    "CAP_SETUID",
    "CAP_SYS_CHROOT",
];

/// What buildah needs. It gains no capability here: it has them in a user namespace of its own.
const NESTING: &[&str] = &["clone", "mount", "sethostname", "umount2", "unshare"];

pub(super) fn config<'a>(
    bundle: &Path,
    slot: Slot,
    namespaces: &Namespaces,
    cgroup: &Cgroup,
    Shape { limits, fittings, .. }: &Shape,
    env: impl Iterator<Item = (&'a String, &'a String)>,
) -> Value {
    let ids = json!([{ "containerID": 0, "hostID": slot.root_id(), "size": IDS_PER_SLOT }]);
    // Newer runc takes any path that begins `/proc/PID` for that process's own namespace, and then
    // finds that its ids differ from these. The dot makes it look.
    let held = |it: &File| format!("/proc/./{}/fd/{}", std::process::id(), it.as_raw_fd());
    let memory = u64::from(limits.memory_mb) << 20;
    json!({
        "ociVersion": "1.0.2",
        "hostname": HOSTNAME,
        "root": { "path": ROOTFS },
        "mounts": mounts(bundle, memory, fittings),
        "process": {
            "args": [guest::BINARY],
            "env": env.map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>(),
            "cwd": "/",
            "user": { "uid": 0, "gid": 0 },
            "capabilities": {
                "bounding": CAPABILITIES, "effective": CAPABILITIES, "permitted": CAPABILITIES,
            },
        },
        "linux": {
            "uidMappings": ids,
            "gidMappings": ids,
            "namespaces": [
                { "type": "user", "path": held(&namespaces.user) },
                { "type": "network", "path": held(&namespaces.network) },
                { "type": "mount" }, { "type": "pid" }, { "type": "ipc" }, { "type": "uts" },
                { "type": "cgroup" },
            ],
            "cgroupsPath": format!("/{}", cgroup.path),
            "resources": {
                // `swap` counts memory too: with none to spare it fails cleanly and never thrashes.
                "memory": { "limit": memory, "swap": memory },
                "cpu": {
                    "quota": (limits.cpus * CPU_PERIOD_MICROS) as u64,
                    "period": CPU_PERIOD_MICROS as u64,
                },
                "pids": { "limit": MAX_TASKS },
                "devices": [{ "allow": false, "access": "rwm" }],
            },
            "sysctl": {
                "net.ipv4.ip_unprivileged_port_start": "0",
                "net.ipv4.ping_group_range": format!("0 {}", IDS_PER_SLOT - 1),
            },
            "seccomp": seccomp(fittings.nests),
            "maskedPaths": [
                "/proc/acpi", "/proc/interrupts", "/proc/kcore", "/proc/keys", "/proc/scsi",
                "/proc/timer_list", "/sys/firmware",
                // The first tells of power use; the second names every sandbox's volume.
                "/sys/devices/virtual/powercap", "/sys/devices/virtual/block",
            ],
            "readonlyPaths": ["/proc/bus", "/proc/fs", "/proc/irq", "/proc/sys", "/proc/sysrq-trigger"],
        },
    })
}

fn mounts(bundle: &Path, memory: u64, fittings: &Fittings) -> Vec<Value> {
    let special = [
        ("proc", "/proc", "nosuid,noexec,nodev".into()),
        ("tmpfs", "/dev", "nosuid,mode=755,size=1m".into()),
        (
            "devpts",
            "/dev/pts",
            format!("nosuid,noexec,ptmxmode=0666,mode=0620,gid=5,max={MAX_TERMINALS}"),
        ),
        ("tmpfs", "/dev/shm", format!("nosuid,nodev,mode=1777,size={}", memory / 2)),
        ("sysfs", "/sys", "nosuid,noexec,nodev,ro".into()),
        ("cgroup", "/sys/fs/cgroup", "nosuid,noexec,nodev,ro".into()),
    ];
    let special = special.into_iter().map(|(kind, at, options): (_, _, String)| {
        let options: Vec<_> = options.split(',').collect();
        json!({ "type": kind, "source": kind, "destination": at, "options": options })
    });
    let is_kept = |at| at != guest::WORKSPACE || fittings.shelf.is_none();
    let kept = FOLDERS.into_iter().filter(|(_, at, _)| is_kept(*at)).map(|(name, at, _)| {
        let is_borrowed = at == guest::DATA && fittings.data_of.is_some();
        let source = bundle.join(if is_borrowed { BORROWED } else { VOLUME }).join(name);
        // Making it read-only is a remount, which must repeat the flags that the mount has.
        let is_locked = at == guest::WORKSPACE && fittings.read_only;
        let options: &[_] = if is_locked { &["bind", "ro", "nodev"] } else { &["bind"] };
        json!({ "type": "bind", "source": source, "destination": at, "options": options })
    });
    special.chain(kept).collect()
}

fn seccomp(nests: bool) -> Value {
    let lines = include_str!("syscalls.txt").lines().filter(|line| !line.starts_with('#'));
    let mut allowed: Vec<_> = lines.flat_map(str::split_whitespace).collect();
    allowed.extend(NESTING.iter().filter(|_| nests));
    let allow_if = |name: &str, op: &str, value: i32, value_two: i32| {
        let first_argument = json!({ "index": 0, "op": op, "value": value, "valueTwo": value_two });
        json!({ "names": [name], "action": "SCMP_ACT_ALLOW", "args": [first_argument] })
    };
    // Every other kind of namespace takes a capability that the container lacks.
    let not_nesting = |name| allow_if(name, "SCMP_CMP_MASKED_EQ", libc::CLONE_NEWUSER, 0);
    let families = [libc::AF_UNIX, libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK];

    let mut rules = vec![
        json!({ "names": allowed, "action": "SCMP_ACT_ALLOW" }),
        // A filter cannot see its flags. With this error, programs fall back on `clone`.
        json!({ "names": ["clone3"], "action": "SCMP_ACT_ERRNO", "errnoRet": libc::ENOSYS }),
    ];
    if !nests {
        rules.extend(["clone", "unshare"].map(not_nesting));
    }
    rules.extend(families.map(|family| allow_if("socket", "SCMP_CMP_EQ", family, 0)));
    rules.push(allow_if("socketpair", "SCMP_CMP_EQ", libc::AF_UNIX, 0));
    json!({ "defaultAction": "SCMP_ACT_ERRNO", "syscalls": rules })
}

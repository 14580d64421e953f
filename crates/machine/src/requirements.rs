//! What a host must have, and how to get what it lacks.

use std::{fs, path::Path};

use rustix::{
    fs::{statfs, statvfs},
    mount::{FsOpenFlags, fsopen},
    system::uname,
};
use sablon_protocol::machine::Kernel;

use crate::{cgroup, container::gvisor, volume::LOOP_CONTROL};

const KERNEL: (u32, u32) = (5, 19);
const FIRST_BUILD_BYTES: u64 = 4 << 30;
/// Those that idmapped mounts, sparse files and loop devices all work on.
const FILE_SYSTEMS: [i64; 4] = [
    libc::EXT4_SUPER_MAGIC,
    libc::XFS_SUPER_MAGIC,
    libc::BTRFS_SUPER_MAGIC,
    libc::F2FS_SUPER_MAGIC,
];
const ZFS: i64 = 0x2fc1_2fc1;

#[derive(Debug)]
pub struct Check {
    pub need: String,
    /// How to get it, if the host lacks it.
    pub remedy: Option<String>,
}

fn check(need: impl Into<String>, is_met: bool, remedy: impl Into<String>) -> Check {
    Check { need: need.into(), remedy: (!is_met).then(|| remedy.into()) }
}

/// Reads, and changes nothing. Neither folder need exist yet.
pub fn check_host(runtime: &Path, data_dir: &Path, cache_dir: &Path) -> Vec<Check> {
    let user_namespaces = fs::read_to_string("/proc/sys/user/max_user_namespaces");
    let mut checks = vec![
        kernel(),
        check(
            "user namespaces",
            user_namespaces.is_ok_and(|limit| limit.trim() != "0"),
            "Run `sysctl -w user.max_user_namespaces=30000`, and keep that in /etc/sysctl.d.",
        ),
        cgroups(),
        check("loop devices", Path::new(LOOP_CONTROL).exists(), "Run `modprobe loop`."),
        file_system_driver("ext4"),
        file_system_driver("overlay"),
        storage(data_dir, "SABLON_DATA_DIR"),
        storage(cache_dir, "SABLON_CACHE_DIR"),
        program(runtime),
    ];
    checks.extend((Kernel::of_runtime(runtime) == Kernel::Gvisor).then(|| recent_gvisor(runtime)));
    checks.extend(["mkfs.ext4", "mkswap", "nft", "useradd"].map(|name| program(name.as_ref())));
    if !sablon_cache::Cache::is_prepared(cache_dir) {
        checks.extend(sablon_cache::PROGRAMS.iter().map(|name| program(name.as_ref())));
        let has_keys = Path::new(sablon_cache::KEYRING).exists();
        checks.push(check("Debian's signing keys", has_keys, install("debian-archive-keyring")));
        checks.push(room_to_build(cache_dir));
    }
    checks
}

fn kernel() -> Check {
    let release = uname().release().to_string_lossy().into_owned();
    let mut numbers = release.split(['.', '-']).map(|part| part.parse().unwrap_or(0));
    let version = (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0));
    let need = format!("Linux {}.{} or later", KERNEL.0, KERNEL.1);
    check(
        need,
        version >= KERNEL,
        format!("This is {release}. Install a newer kernel, and reboot."),
    )
}

fn recent_gvisor(runtime: &Path) -> Check {
    check(
        format!("gVisor {} or later", gvisor::OLDEST_RELEASE),
        gvisor::release(runtime) >= Some(gvisor::OLDEST_RELEASE),
        "Install `runsc` from Debian 13 or later, or from https://gvisor.dev.",
    )
}

fn cgroups() -> Check {
    let root = Path::new(cgroup::ROOT);
    let (version, missing): (_, Vec<_>) = if *cgroup::IS_V2 {
        let present = fs::read_to_string(root.join("cgroup.controllers")).unwrap_or_default();
        let is_missing = |name: &&str| !present.split_whitespace().any(|it| it == *name);
        (2, ["cpu", "memory", "pids"].into_iter().filter(is_missing).collect())
    } else {
        let is_missing = |name: &&str| !root.join(name).join("cgroup.procs").exists();
        (
            1,
            ["cpu", "devices", "freezer", "memory", "pids"]
                .into_iter()
                .filter(is_missing)
                .collect(),
        )
    };
    let remedy = format!(
        "{} lacks {}. Mount cgroups there, and boot with `cgroup_enable=memory` if that is off.",
        cgroup::ROOT,
        missing.join(", ")
    );
    check(format!("cgroups (v{version})"), missing.is_empty(), remedy)
}

fn file_system_driver(name: &str) -> Check {
    // Only root gets a plain answer; anyone else is given the benefit of the doubt.
    let opened = fsopen(name, FsOpenFlags::FSOPEN_CLOEXEC);
    let is_missing = opened.is_err_and(|error| error == rustix::io::Errno::NODEV);
    check(format!("the {name} file system"), !is_missing, format!("Run `modprobe {name}`."))
}

fn storage(dir: &Path, setting: &str) -> Check {
    let kind = dir.ancestors().find_map(|it| statfs(it).ok()).map(|found| found.f_type);
    let remedy = format!("Set {setting} to a folder on ext4, XFS, btrfs, F2FS or ZFS.");
    let suits = kind.is_some_and(|kind| FILE_SYSTEMS.contains(&kind) || kind == ZFS);
    check(format!("a disk that suits {}", dir.display()), suits, remedy)
}

fn room_to_build(cache_dir: &Path) -> Check {
    let disk = cache_dir.ancestors().find_map(|it| statvfs(it).ok());
    let free = disk.map_or(0, |disk| disk.f_bavail * disk.f_frsize);
    let remedy = format!("{} MB are free. Make room, or move SABLON_CACHE_DIR.", free >> 20);
    check("4 GB free for the default image", free >= FIRST_BUILD_BYTES, remedy)
}

fn program(name: &Path) -> Check {
    let name_text = name.to_string_lossy();
    let package = match &*name_text {
        "mkfs.ext4" => "e2fsprogs",
        "nft" => "nftables",
        "useradd" => "passwd",
        "chroot" | "sha256sum" => "coreutils",
        "mkswap" | "setpriv" | "unshare" => "util-linux",
        other => other,
    };
    let remedy = match name.is_absolute() {
        true => "Put it there, or correct SABLON_RUNTIME.".into(),
        false => install(package),
    };
    check(&*name_text, which::which(name).is_ok(), remedy)
}

fn install(package: &str) -> String {
    format!("Install it: `apt-get install {package}`, or your system's equivalent.")
}

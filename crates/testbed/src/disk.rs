//! A disk that is small enough to fill.

use std::{
    fs::File,
    path::{Path, PathBuf},
    process::Command,
};

use rustix::fs::{FallocateFlags, fallocate, statvfs};
use tempfile::TempDir;

pub struct SmallDisk(TempDir);

impl SmallDisk {
    /// `size` is such as `300M`, and 200 MB of it are the [`Self::ballast`].
    pub fn of(size: &str) -> Self {
        const MAKE: &str = r#"mkfs.ext4 -qm0 "$1/image" "$2" && mount -o loop "$1/image" "$1" &&
            fallocate -l 200M "$1/ballast""#;
        let folder = tempfile::Builder::new().prefix("sablon-disk-").tempdir_in("/var/tmp");
        let this = Self(folder.expect("/var/tmp is writable"));
        let made = Command::new("sh").args(["-c", MAKE, "sh"]).arg(this.path()).arg(size).output();
        assert!(made.as_ref().is_ok_and(|made| made.status.success()), "{made:?}");
        this
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Takes all but 50 MB of what is left, as another program might, with the file that it returns.
    pub fn fill(&self) -> PathBuf {
        // What sandboxes have written must be there first.
        rustix::fs::sync();
        let disk = statvfs(self.path()).expect("the disk is mounted");
        let (path, size) =
            (self.path().join("stranger"), disk.f_bavail * disk.f_frsize - (50 << 20));
        let file = File::create(&path).expect("there is room for a file");
        fallocate(file, FallocateFlags::empty(), 0, size).expect("there is that much room");
        path
    }

    /// A file to remove, as an operator makes room.
    pub fn ballast(&self) -> PathBuf {
        self.path().join("ballast")
    }
}

impl Drop for SmallDisk {
    fn drop(&mut self) {
        _ = Command::new("umount").arg("--lazy").arg(self.path()).status();
    }
}

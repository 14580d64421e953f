//! Making, checking and resizing the file that holds a volume.

use std::{
    fs::File,
    io::{self, Read, Seek},
    os::unix::fs::FileExt,
    path::Path,
    process::Command,
};

use anyhow::{Context, Result};
use rustix::{
    fs::{SeekFrom, seek},
    io::Errno,
};
use sablon_protocol::Code;
use tempfile::NamedTempFile;

use crate::program;

/// The version of a volume's layout, which its ext4 label carries.
pub(super) const FORMAT: u32 = 1;

/// Makes an ext4 file system that holds a copy of `tree`.
pub(super) fn format(image: &NamedTempFile, tree: Option<&Path>, size_mb: u32) -> Result<()> {
    image.as_file().set_len(u64::from(size_mb) << 20)?;
    let mut mkfs = Command::new("mkfs.ext4");
    // With few spare superblocks and no room set aside, an empty volume is under a megabyte.
    mkfs.args(["-q", "-F", "-b4096", "-I256", "-m0", "-Osparse_super2,^resize_inode"])
        .arg("-Elazy_itable_init=1,lazy_journal_init=1,root_owner=0:0")
        .arg(format!("-Lsablon-{FORMAT}"))
        .env("LC_ALL", "C");
    if let Some(tree) = tree {
        mkfs.arg("-d").arg(tree);
    }
    program::run(mkfs.arg(image.path())).map_err(|error| {
        if !error.to_string().contains("Could not allocate") {
            return error;
        }
        let small = format!("The starter does not fit on a disk of {size_mb} MB.");
        Code::DiskFull.because(small).into()
    })
}

/// Whether the kernel has marked the file system as damaged.
pub(super) fn has_errors(image: &File) -> io::Result<bool> {
    const STATE_IN_SUPERBLOCK: u64 = 1024 + 0x3a;
    const ERROR_COUNT_IN_SUPERBLOCK: u64 = 1024 + 0x194;
    const ERRORS_DETECTED: u8 = 2;
    let (mut state, mut count) = ([0], [0; 4]);
    image.read_at(&mut state, STATE_IN_SUPERBLOCK)?;
    image.read_at(&mut count, ERROR_COUNT_IN_SUPERBLOCK)?;
    Ok(state[0] & ERRORS_DETECTED != 0 || count != [0; 4])
}

/// Repairs what can be repaired. The check shares the lock on `claim`, since it outlives a crash.
pub(super) fn check(image: &Path, claim: &File) -> Result<()> {
    let mut e2fsck = Command::new("e2fsck");
    let output = e2fsck.arg("-fy").arg(image).stdin(claim.try_clone()?).output();
    let output = output.context("cannot run e2fsck")?;
    // Below 4, nothing is left wrong.
    if output.status.code().context("e2fsck was killed")? < 4 {
        return Ok(());
    }
    tracing::error!("e2fsck: {:.2000}", String::from_utf8_lossy(&output.stderr));
    Err(Code::RestoreFailed.because(
        "The sandbox's volume is damaged beyond repair. Put it back from a backup and start \
         again, or supply a zip.",
    ))?
}

pub(super) fn resize(image: &NamedTempFile, size_mb: u32) -> Result<()> {
    check(image.path(), image.as_file())?;
    let mut resize = Command::new("resize2fs");
    resize.arg(image.path()).arg(format!("{size_mb}M")).env("LC_ALL", "C");
    // Holes read as zeros, so new inode tables need no writing.
    program::run(resize.env("RESIZE2FS_FORCE_LAZY_ITABLE_INIT", "1")).map_err(|error| {
        if !error.to_string().contains("smaller than minimum") {
            return error;
        }
        let small =
            format!("The files do not fit on a disk of {size_mb} MB. Raise its size again.");
        Code::DiskFull.because(small).into()
    })?;
    Ok(image.as_file().set_len(u64::from(size_mb) << 20)?)
}

/// Copies the parts that hold data, and leaves the holes as holes.
pub(super) fn copy(mut from: &File, mut to: &File) -> io::Result<()> {
    to.set_len(from.metadata()?.len())?;
    let mut end = 0;
    loop {
        let start = match seek(from, SeekFrom::Data(end)) {
            Err(Errno::NXIO) => return Ok(()),
            start => start?,
        };
        end = seek(from, SeekFrom::Hole(start))?;
        from.seek(io::SeekFrom::Start(start))?;
        to.seek(io::SeekFrom::Start(start))?;
        io::copy(&mut from.take(end - start), &mut to)?;
    }
}

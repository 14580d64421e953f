//! Loop devices, by ioctl: `losetup` and `mount -o loop` get slower as devices multiply.

#![allow(unsafe_code)]

use std::{
    ffi::c_void,
    fs::{self, File},
    io, mem,
    os::fd::AsRawFd,
    path::PathBuf,
    ptr::{from_mut, null_mut},
};

use anyhow::{Context, Result, ensure};
use linux_raw_sys::loop_device::{
    LO_FLAGS_AUTOCLEAR, LO_FLAGS_DIRECT_IO, LOOP_CONFIGURE, LOOP_CTL_GET_FREE, LOOP_GET_STATUS64,
    loop_config, loop_info64,
};
use rustix::{
    fs::{CWD, FileType, makedev, mknodat},
    io::Errno,
};

pub(crate) const CONTROL: &str = "/dev/loop-control";

/// The kernel frees it once it is neither open nor mounted.
pub(super) struct LoopDevice {
    pub(super) number: u32,
    file: File,
}

impl LoopDevice {
    pub(super) fn attach(image: &File) -> Result<Self> {
        let control = File::open(CONTROL).context("cannot use loop devices")?;
        // SAFETY: it is a struct of integers, for which zero is valid.
        let mut config: loop_config = unsafe { mem::zeroed() };
        config.fd = image.as_raw_fd() as u32;
        config.block_size = 4096;
        // Direct, so that the host does not cache what the volume's own file system caches.
        config.info.lo_flags = LO_FLAGS_AUTOCLEAR as u32 | LO_FLAGS_DIRECT_IO as u32;
        let mut attempts = 0..1000;
        loop {
            // SAFETY: this request takes no argument.
            let device = Self::open(unsafe { ioctl(&control, LOOP_CTL_GET_FREE, null_mut()) }?);
            let attached = device.and_then(|device| {
                // SAFETY: this request reads a `loop_config`.
                unsafe { ioctl(&device.file, LOOP_CONFIGURE, from_mut(&mut config).cast()) }?;
                Ok(device)
            });
            // Another thread or program may have taken the free device first, or be freeing it.
            let lost_a_race =
                |error: &io::Error| matches!(error.raw_os_error(), Some(libc::EBUSY | libc::ENXIO));
            if !attached.as_ref().is_err_and(lost_a_race) || attempts.next().is_none() {
                return attached.context("cannot attach a loop device");
            }
        }
    }

    /// The device of that number, provided that it still holds the image of that inode.
    pub(super) fn holding(number: u32, inode: u64) -> Result<Self> {
        let device = Self::open(number)?;
        // SAFETY: it is a struct of integers, for which zero is valid.
        let mut info: loop_info64 = unsafe { mem::zeroed() };
        // SAFETY: this request writes a `loop_info64`.
        unsafe { ioctl(&device.file, LOOP_GET_STATUS64, from_mut(&mut info).cast()) }?;
        ensure!(info.lo_inode == inode, "loop device {number} holds another file");
        Ok(device)
    }

    fn open(number: u32) -> io::Result<Self> {
        if !path(number).exists() {
            make_node(number)?;
        }
        Ok(Self { number, file: File::options().read(true).write(true).open(path(number))? })
    }
}

/// In a container, `/dev` is a copy, which lacks the devices that the kernel has made since.
fn make_node(number: u32) -> io::Result<()> {
    let numbers = fs::read_to_string(format!("/sys/block/loop{number}/dev"))?;
    let parse =
        |(major, minor): (&str, &str)| Some(makedev(major.parse().ok()?, minor.parse().ok()?));
    let device = numbers.trim().split_once(':').and_then(parse).ok_or(Errno::NODEV)?;
    match mknodat(CWD, path(number), FileType::BlockDevice, 0o600.into(), device) {
        Err(Errno::EXIST) => Ok(()),
        made => Ok(made?),
    }
}

pub(super) fn path(number: u32) -> PathBuf {
    format!("/dev/loop{number}").into()
}

/// # Safety
/// `argument` must point to what `request` expects.
unsafe fn ioctl(file: &File, request: u32, argument: *mut c_void) -> io::Result<u32> {
    // SAFETY: the caller vouches for the argument.
    let result = unsafe { libc::ioctl(file.as_raw_fd(), request as _, argument) };
    u32::try_from(result).map_err(|_| io::Error::last_os_error())
}

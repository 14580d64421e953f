//! Network namespaces, and running code inside one.

use std::fs::File;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::Path;

use anyhow::{Context, Result};
use rustix::io::Errno;
use rustix::mount::{UnmountFlags, mount_bind, unmount};
use rustix::thread::{LinkNameSpaceType, UnshareFlags, move_into_link_name_space, unshare_unsafe};

const THIS_THREAD: &str = "/proc/thread-self/ns/net";

/// Runs blocking work on a thread that ends with it. The runtime's threads must never change
/// namespace, nor wait for the kernel's network lock.
pub(crate) async fn on_own_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let (done, result) = tokio::sync::oneshot::channel();
    std::thread::Builder::new().name("network".into()).spawn(move || drop(done.send(work())))?;
    result.await?
}

pub(crate) struct Namespace(OwnedFd);

impl Namespace {
    /// The namespace that is mounted on `pin`; a new one if none is.
    pub(crate) fn pinned_at(pin: &Path) -> Result<Self> {
        if !rustix::fs::statfs(pin).is_ok_and(|found| found.f_type == libc::NSFS_MAGIC) {
            File::create(pin)?;
            returning_here(|| {
                #[allow(unsafe_code)]
                // SAFETY: only unsharing the descriptor table is unsound, and this does not.
                unsafe { unshare_unsafe(UnshareFlags::NEWNET) }?;
                Ok(mount_bind(THIS_THREAD, pin)?)
            })?;
        }
        Ok(Self(File::open(pin)?.into()))
    }

    pub(crate) fn unpin(pin: &Path) -> Result<()> {
        match unmount(pin, UnmountFlags::DETACH) {
            Err(Errno::NOENT) => Ok(()),
            Ok(()) | Err(Errno::INVAL) => Ok(std::fs::remove_file(pin)?),
            Err(error) => Err(error.into()),
        }
    }

    /// Sockets, programs and `/proc/sys/net` that `work` opens belong to this namespace.
    pub(crate) fn within<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        returning_here(|| {
            enter(self)?;
            work()
        })
    }

    /// No two living namespaces have the same.
    pub(crate) fn number(&self) -> Result<u32> {
        Ok(rustix::fs::fstat(self)?.st_ino.try_into()?)
    }
}

impl From<OwnedFd> for Namespace {
    fn from(descriptor: OwnedFd) -> Self {
        Self(descriptor)
    }
}

impl AsFd for Namespace {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

/// Names this thread's namespace. Unlike its number, it is not used again until the host reboots.
pub(crate) fn cookie() -> Result<u64> {
    use std::os::fd::AsRawFd;

    let socket = std::os::unix::net::UnixDatagram::unbound()?;
    let mut cookie = 0u64;
    let mut size = size_of::<u64>() as libc::socklen_t;
    #[allow(unsafe_code)]
    // SAFETY: both pointers are to live locals, and `size` is the size of `cookie`.
    let status = unsafe {
        let value = (&raw mut cookie).cast();
        libc::getsockopt(
            socket.as_raw_fd(),
            libc::SOL_SOCKET,
            libc::SO_NETNS_COOKIE,
            value,
            &mut size,
        )
    };
    anyhow::ensure!(status == 0, std::io::Error::last_os_error());
    Ok(cookie)
}

fn returning_here<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let here = File::open(THIS_THREAD)?;
    let result = work();
    enter(here)?;
    result
}

fn enter(namespace: impl AsFd) -> Result<()> {
    move_into_link_name_space(namespace.as_fd(), Some(LinkNameSpaceType::Network))
        .context("cannot enter a network namespace")
}

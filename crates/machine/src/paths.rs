//! Where an instance keeps things.
//!
//! ```text
//! DATA/volumes/SANDBOX.img           a sandbox's files
//! DATA/shelves/APP/                  the unpacked images of a published app
//! DATA/swap, DATA/reserve            see `swap` and `pressure`
//! DATA/platform/HASH/                the layer that puts the guest into any image
//! /run/sablon/INSTANCE/containers/   a bundle and a record for each container
//! /run/sablon/INSTANCE/sockets/      the machine's and the guests', for the server alone
//! /run/sablon/slots/                 claims on ranges of ids, shared by all instances
//! ```

use std::{
    fs::{self, DirBuilder, Permissions},
    io,
    net::Shutdown,
    os::unix::{
        ffi::OsStrExt,
        fs::{DirBuilderExt, PermissionsExt, chown},
        net::{UnixDatagram, UnixListener},
    },
    path::{Path, PathBuf},
};

use anyhow::Context;
use sablon_protocol::{Id, machine::Sockets};
use sha2::{Digest, Sha256};

use crate::Account;

const RUN: &str = "/run/sablon";

#[derive(Debug, Clone)]
pub struct Paths {
    data_dir: PathBuf,
    instance: String,
    run_dir: PathBuf,
}

impl Paths {
    /// An instance is known by its data folder's absolute path, even once that is gone.
    pub fn of(data_dir: &Path) -> io::Result<Self> {
        let data_dir =
            if_present(data_dir.canonicalize())?.unwrap_or(data_dir.components().collect());
        let instance = hex::encode(&Sha256::digest(data_dir.as_os_str().as_bytes())[..4]);
        Ok(Self { run_dir: Path::new(RUN).join(&instance), instance, data_dir })
    }

    pub fn data_dir(&self) -> &Path {
        &self.data_dir
    }

    pub fn run_dir(&self) -> &Path {
        &self.run_dir
    }

    pub fn sockets(&self) -> Sockets {
        Sockets::in_run_dir(&self.run_dir)
    }

    pub(crate) fn instance(&self) -> &str {
        &self.instance
    }

    pub(crate) fn volumes(&self) -> PathBuf {
        self.data_dir.join("volumes")
    }

    pub(crate) fn shelf(&self, shelf: &Id) -> PathBuf {
        self.data_dir.join("shelves").join(shelf.as_str())
    }

    pub(crate) fn swap(&self) -> PathBuf {
        self.data_dir.join("swap")
    }

    pub(crate) fn reserve(&self) -> PathBuf {
        self.data_dir.join("reserve")
    }

    pub(crate) fn platforms(&self) -> PathBuf {
        self.data_dir.join("platform")
    }

    pub(crate) fn containers(&self) -> PathBuf {
        self.run_dir.join("containers")
    }

    pub(crate) fn bundle(&self, container: &Id) -> PathBuf {
        self.containers().join(container.as_str())
    }

    pub(crate) fn slots(&self) -> PathBuf {
        Path::new(RUN).join("slots")
    }

    pub(crate) fn make_run_dir(&self, server: Account) -> io::Result<()> {
        // The runtime reaches a bundle as the container's root, who is nobody on the host.
        make_dir(&self.containers(), 0o711)?;
        make_dir(&self.slots(), 0o700)?;
        make_dir(self.sockets().dir(), 0o750)?;
        chown(self.sockets().dir(), None, Some(server.gid))
    }
}

pub(crate) fn make_dir(dir: &Path, mode: u32) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(mode).create(dir)
}

pub(crate) fn listen(socket: &Path) -> anyhow::Result<UnixListener> {
    bind(socket, UnixListener::bind)
}

/// A socket for datagrams, with which its holder can send to nobody.
pub(crate) fn receive_at(socket: &Path) -> anyhow::Result<UnixDatagram> {
    let receiver = bind(socket, UnixDatagram::bind)?;
    receiver.shutdown(Shutdown::Write)?;
    Ok(receiver)
}

/// Binds a socket in the sockets folder, whose own mode decides who may connect.
fn bind<'a, T>(socket: &'a Path, bind: fn(&'a Path) -> io::Result<T>) -> anyhow::Result<T> {
    remove_if_present(socket)?;
    let bound = bind(socket).context("cannot bind a socket")?;
    fs::set_permissions(socket, Permissions::from_mode(0o666))?;
    Ok(bound)
}

/// Removes a file or a folder of our own making.
pub(crate) fn remove_if_present(path: &Path) -> anyhow::Result<()> {
    let removed = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
    if_present(removed).with_context(|| format!("cannot remove {}", path.display()))?;
    Ok(())
}

/// What a folder holds. One that is missing holds nothing.
pub(crate) fn entries(dir: &Path) -> io::Result<Vec<PathBuf>> {
    if_present(fs::read_dir(dir))?.into_iter().flatten().map(|entry| Ok(entry?.path())).collect()
}

pub(crate) fn if_present<T>(result: Result<T, impl Into<io::Error>>) -> io::Result<Option<T>> {
    match result.map_err(Into::into) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

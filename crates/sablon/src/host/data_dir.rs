//! The data folder, apart from what the machine keeps in it.
//!
//! ```text
//! serve.lock      held while Sablon serves; holds its pid
//! admin-token     made at first start, unless it is a setting
//! secret-key      likewise
//! client.json     for the CLI of `cli_user`
//! server/         the database, published apps' layers and build logs, and scratch files
//! archives/       unless a setting puts them elsewhere
//! ```

use std::{
    fs::{self, DirBuilder, File, Permissions},
    io::{self, Write},
    os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, chown, fchown},
    path::{Path, PathBuf},
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use rustix::process::Pid;
use sablon_machine::{Account, Paths};
use sablon_protocol::api::LocalAccess;
use tempfile::NamedTempFile;

const LOCK: &str = "serve.lock";
const SERVER: &str = "server";

pub(super) fn prepare(dir: &Path, server: Account) -> Result<Paths> {
    let prepare = || {
        DirBuilder::new().recursive(true).mode(0o711).create(dir)?;
        // Others may pass through it, to reach what is theirs, and cannot list it.
        fs::set_permissions(dir, Permissions::from_mode(fs::metadata(dir)?.mode() | 0o011))?;
        DirBuilder::new().recursive(true).mode(0o700).create(dir.join(SERVER))?;
        chown(dir.join(SERVER), Some(server.uid), Some(server.gid))?;
        Paths::of(dir)
    };
    prepare().with_context(|| format!("cannot use {} as the data folder", dir.display()))
}

/// A folder that exists is left as it is, since it may not be ours.
pub(super) fn prepare_archives(dir: &Path, server: Account) -> Result<()> {
    let make = || {
        dir.parent().map(fs::create_dir_all).transpose()?;
        DirBuilder::new().mode(0o700).create(dir)?;
        chown(dir, Some(server.uid), Some(server.gid))
    };
    if dir.exists() { Ok(()) } else { make() }
        .with_context(|| format!("cannot make {}", dir.display()))
}

pub(super) fn archives(dir: &Path, chosen: Option<&Path>) -> PathBuf {
    chosen.map_or_else(|| dir.join("archives"), Path::to_owned)
}

pub(super) fn database(dir: &Path) -> PathBuf {
    dir.join(SERVER).join("sablon.db")
}

pub(super) fn apps(dir: &Path) -> PathBuf {
    dir.join(SERVER).join("apps")
}

pub(super) fn scratch(dir: &Path) -> PathBuf {
    dir.join(SERVER).join("scratch")
}

/// Takes the instance's lock, unless another process still holds it after `patience`.
pub(super) fn lock(dir: &Path, patience: Duration) -> io::Result<Option<File>> {
    let mut options = File::options();
    let mut lock = options.write(true).create(true).mode(0o600).open(dir.join(LOCK))?;
    let began = Instant::now();
    while lock.try_lock().is_err() {
        if began.elapsed() >= patience {
            return Ok(None);
        }
        sleep(Duration::from_millis(5));
    }
    lock.set_len(0)?;
    write!(lock, "{}", std::process::id())?;
    Ok(Some(lock))
}

pub(super) fn lock_holder(dir: &Path) -> Option<Pid> {
    Pid::from_raw(fs::read_to_string(dir.join(LOCK)).ok()?.parse().ok()?)
}

/// The secret in that file, which is made if there is none.
pub(super) fn secret(dir: &Path, name: &str) -> Result<String> {
    let path = dir.join(name);
    if !path.try_exists()? {
        write_privately(&path, sablon_accounts::new_secret().as_bytes(), None)?;
    }
    let secret = fs::read_to_string(&path).ok().filter(|secret| !secret.trim().is_empty());
    let secret = secret.with_context(|| format!("{} is damaged; remove it", path.display()))?;
    Ok(secret.trim().into())
}

/// Lets that user, as well as root, use the CLI with no settings.
pub(super) fn grant(dir: &Path, access: &LocalAccess, user: Option<u32>) -> Result<()> {
    write_privately(&dir.join(LocalAccess::FILE), &serde_json::to_vec(access)?, user)
}

fn write_privately(path: &Path, contents: &[u8], owner: Option<u32>) -> Result<()> {
    let write = || {
        let mut file = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        file.write_all(contents)?;
        fchown(&file, owner, None)?;
        file.as_file().sync_all()?;
        io::Result::Ok(file.persist(path).map(drop)?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

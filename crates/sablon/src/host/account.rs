//! The unprivileged account that the server runs as.

use std::{
    env,
    fs::{self, File},
    path::PathBuf,
    process::Command,
};

use anyhow::{Context, Result, ensure};
use nix::unistd::{self, User};
use rustix::{
    mount::{MountPropagationFlags, mount_bind_recursive, mount_change},
    thread::set_no_new_privs,
};
use sablon_machine::{Account, Paths};

const NAME: &str = "sablon";

pub(super) fn find_or_make() -> Result<Account> {
    if User::from_name(NAME)?.is_none() {
        make()?;
    }
    let user = User::from_name(NAME)?.context("the account is gone")?;
    Ok(Account { uid: user.uid.as_raw(), gid: user.gid.as_raw() })
}

fn make() -> Result<()> {
    // useradd looks for the name before it takes its own lock. Two at once would both succeed,
    // and the second would give the account another id than the first one's files have.
    let turn = File::open("/etc")?;
    turn.lock()?;
    if User::from_name(NAME)?.is_some() {
        return Ok(());
    }
    let made = Command::new("useradd")
        .args(["--system", "--user-group", "--no-create-home", "--home-dir=/nonexistent"])
        .args(["--shell=/usr/sbin/nologin", NAME])
        .output()
        .context("cannot run useradd")?;
    let complaint = String::from_utf8_lossy(&made.stderr);
    ensure!(made.status.success(), "cannot make the account {NAME}: {complaint}");
    Ok(())
}

/// The id of the account that is named, or else of whoever ran sudo. An account that has been
/// removed must not keep Sablon from starting.
pub(super) fn cli_user(name: Option<&str>) -> Result<Option<u32>> {
    let Some(name) = name else {
        return Ok(env::var("SUDO_UID").ok().and_then(|uid| uid.parse().ok()));
    };
    let user = User::from_name(name)?;
    if user.is_none() {
        tracing::warn!("`cli_user` is {name:?}, which is no account here; the CLI needs sudo");
    }
    Ok(user.map(|user| user.uid.as_raw()))
}

/// Gives up root for good, and returns where the data folder is then found. The process must not
/// have started a thread yet.
pub(super) fn assume(account: Account, paths: &Paths) -> Result<PathBuf> {
    // The data folder may be below one that only root can enter, so it gets a second path, which
    // this process alone sees.
    let data_dir = paths.run_dir().with_file_name("data");
    fs::create_dir_all(&data_dir)?;
    nix::sched::unshare(nix::sched::CloneFlags::CLONE_NEWNS)?;
    mount_change("/", MountPropagationFlags::DOWNSTREAM | MountPropagationFlags::REC)?;
    mount_bind_recursive(paths.data_dir(), &data_dir)?;
    env::set_current_dir("/")?;

    unistd::setgroups(&[])?;
    unistd::setgid(account.gid.into())?;
    unistd::setuid(account.uid.into())?;
    set_no_new_privs(true)?;
    Ok(data_dir)
}

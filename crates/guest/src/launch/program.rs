//! An image's own program, run as the user that the image names.

use std::{
    fs::{self, Permissions},
    io,
    os::{fd::OwnedFd, unix::fs::PermissionsExt},
    process::Command,
};

use rustix::fs::{Mode, Uid, fchmod, fchown};
use sablon_protocol::guest::{DATA, Program, USER_ID};

use crate::users::{User, Users};

/// With the ids of its user and its group.
pub(super) fn command(program: &Program, output: &OwnedFd) -> io::Result<(Command, (u32, u32))> {
    let users = Users::read();
    let User { ids, home } = users.find(&program.user)?;
    let (name, arguments) = program.arguments.split_first().ok_or(io::ErrorKind::InvalidInput)?;

    // Programs log to /dev/stdout, which opens the pipe anew. On gVisor only its owner can change.
    fchmod(output, Mode::from_raw_mode(0o666))
        .or_else(|_| fchown(output, Some(Uid::from_raw(ids.0)), None))?;
    if ![0, USER_ID].contains(&ids.0) {
        fs::set_permissions(DATA, Permissions::from_mode(0o777))?;
    }
    let mut command = Command::new(name);
    let [user, _] = users.names(ids);
    command.args(arguments).env("HOME", home).env("USER", &user).env("LOGNAME", user);
    Ok((command, ids))
}

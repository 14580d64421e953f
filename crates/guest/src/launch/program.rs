//! An image's own program, run as the user that the image names.

use std::{
    fs::{self, Permissions},
    io,
    os::{fd::OwnedFd, unix::fs::PermissionsExt},
    process::Command,
};

use rustix::fs::{Mode, fchmod};
use sablon_protocol::guest::{DATA, Program, USER_ID};

/// With the ids of its user and its group.
pub(super) fn command(program: &Program, output: &OwnedFd) -> io::Result<(Command, (u32, u32))> {
    let [passwd, groups] = ["/etc/passwd", "/etc/group"].map(fs::read_to_string);
    let (passwd, groups) = (passwd.unwrap_or_default(), groups.unwrap_or_default());
    let unknown = || io::Error::other(format!("the image has no user {:.80?}", program.user));
    let (ids, home) = identity(&program.user, &passwd, &groups).ok_or_else(unknown)?;
    let (name, arguments) = program.arguments.split_first().ok_or(io::ErrorKind::InvalidInput)?;

    // Programs log to /dev/stdout, which opens the pipe anew.
    fchmod(output, Mode::from_raw_mode(0o666))?;
    if ![0, USER_ID].contains(&ids.0) {
        fs::set_permissions(DATA, Permissions::from_mode(0o777))?;
    }
    let mut command = Command::new(name);
    command.args(arguments).env("HOME", home);
    Ok((command, ids))
}

/// The ids and the home. An id needs no entry, as with Docker.
fn identity<'a>(spec: &str, passwd: &'a str, groups: &str) -> Option<((u32, u32), &'a str)> {
    let (user, group) = spec.split_once(':').unwrap_or((spec, ""));
    let user = if user.is_empty() || user == "root" { "0" } else { user };
    let account = entry(passwd, user);
    let field = |index| account.as_ref().and_then(|fields| fields.get(index).copied());
    let group = match group {
        "" => field(3).unwrap_or("0"),
        named => entry(groups, named).map_or(named, |fields| fields[2]),
    };
    // A sandbox has 65,536 ids.
    let id = |text: &str| text.parse::<u16>().ok().map(u32::from);
    Some(((id(field(2).unwrap_or(user))?, id(group)?), field(5).unwrap_or("/")))
}

fn entry<'a>(table: &'a str, name_or_id: &str) -> Option<Vec<&'a str>> {
    let mut entries = table.lines().map(|line| line.split(':').collect::<Vec<_>>());
    entries.find(|fields| fields.len() > 2 && [fields[0], fields[2]].contains(&name_or_id))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_user_is_a_name_or_an_id_with_or_without_a_group() {
        let (passwd, groups) = ("root:x:0:0::/root:/bin/sh\napp:x:70:71::/srv:", "web:x:33:");
        for (spec, expected) in [
            ("", Some(((0, 0), "/root"))),
            ("app", Some(((70, 71), "/srv"))),
            ("70:web", Some(((70, 33), "/srv"))),
            ("65532:65532", Some(((65532, 65532), "/"))),
            ("nobody", None),
            ("app:staff", None),
        ] {
            assert_eq!(identity(spec, passwd, groups), expected, "{spec}");
        }
    }
}

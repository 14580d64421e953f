//! Gives any image the account `user`, with a home and passwordless sudo.

use std::{
    fs::{self, Permissions},
    io::{self, Write},
    os::unix::fs::{MetadataExt, PermissionsExt, chown, fchown},
    path::Path,
    sync::LazyLock,
};

use sablon_protocol::guest::USER_ID;
use tempfile::NamedTempFile;

pub(crate) const NAME: &str = "user";
pub(crate) const HOME: &str = "/home/user";

pub(crate) static SHELL: LazyLock<&str> = LazyLock::new(|| {
    let bashes = ["/bin/bash", "/usr/bin/bash", "/usr/local/bin/bash"];
    bashes.into_iter().find(|path| Path::new(path).is_file()).unwrap_or("/bin/sh")
});

/// Does what it can. Commands run without any of it, and one of them may be what frees the disk.
pub(crate) fn ensure() {
    let passwd = format!("{NAME}:x:{USER_ID}:{USER_ID}::{HOME}:{}", *SHELL);
    let group = format!("{NAME}:x:{USER_ID}:");
    let outcomes = [
        edit("/etc/passwd", 0o644, |table| with_entry(table, &passwd)),
        edit("/etc/group", 0o644, |table| with_entry(table, &group)),
        edit("/etc/shadow", 0o600, |table| {
            let listed = table.lines().any(is_ours);
            (!listed).then(|| join(table.lines().chain([&*format!("{NAME}:*:::::::")])))
        }),
        edit("/etc/sudoers.d/user", 0o440, |rules| {
            rules.is_empty().then(|| format!("{NAME} ALL=(ALL:ALL) NOPASSWD: ALL\n"))
        }),
        make_home(),
    ];
    for error in outcomes.into_iter().filter_map(Result::err) {
        let _ = writeln!(io::stderr(), "The account {NAME} is incomplete: {error}");
    }
}

/// The table with `entry` ahead of any other name for our id, since the first is the one that
/// counts. `None` if it is right as it stands.
fn with_entry(table: &str, entry: &str) -> Option<String> {
    let id = USER_ID.to_string();
    let has_our_id = |line: &&str| line.split(':').nth(2) == Some(&id);
    if table.lines().find(has_our_id).is_some_and(is_ours) {
        return None;
    }
    let mut lines: Vec<_> = table.lines().filter(|line| !is_ours(line)).collect();
    lines.insert(lines.iter().position(has_our_id).unwrap_or(lines.len()), entry);
    Some(join(lines))
}

fn is_ours(line: &str) -> bool {
    line.split(':').next() == Some(NAME)
}

fn join<'a>(lines: impl IntoIterator<Item = &'a str>) -> String {
    lines.into_iter().flat_map(|line| [line, "\n"]).collect()
}

/// Replaces the file whole or not at all. `mode` is for one that is missing.
fn edit(path: &str, mode: u32, change: impl Fn(&str) -> Option<String>) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    let text = match &old {
        Some(old) if old.is_file() => String::from_utf8_lossy(&fs::read(path)?).into_owned(),
        _ => String::new(),
    };
    let (Some(text), Some(folder)) = (change(&text), Path::new(path).parent()) else {
        return Ok(());
    };
    fs::create_dir_all(folder)?;
    let mut new = NamedTempFile::new_in(folder)?;
    new.write_all(text.as_bytes())?;
    fchown(&new, None, old.as_ref().map(MetadataExt::gid))?;
    new.as_file().set_permissions(Permissions::from_mode(old.map_or(mode, |old| old.mode())))?;
    new.persist(path)?;
    Ok(())
}

fn make_home() -> io::Result<()> {
    if fs::metadata(HOME).is_ok_and(|home| home.uid() == USER_ID) {
        return Ok(());
    }
    fs::create_dir_all(HOME)?;
    chown(HOME, Some(USER_ID), Some(USER_ID))
}

#[cfg(test)]
mod tests {
    use super::*;

    const ENTRY: &str = "user:x:1000:";

    #[test]
    fn the_account_becomes_the_first_name_for_its_id() {
        for (before, after) in [
            ("", "user:x:1000:\n"),
            ("root:x:0:", "root:x:0:\nuser:x:1000:\n"),
            ("root:x:0:\nnode:x:1000:\n", "root:x:0:\nuser:x:1000:\nnode:x:1000:\n"),
            ("user:x:500:\nusers:x:100:\n", "users:x:100:\nuser:x:1000:\n"),
        ] {
            assert_eq!(with_entry(before, ENTRY).unwrap(), after);
            assert_eq!(with_entry(after, ENTRY), None);
        }
    }
}

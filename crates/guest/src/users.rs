//! The container's users and groups, as its own files list them.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

pub(crate) struct Users {
    passwd: String,
    groups: String,
}

#[derive(Clone)]
pub(crate) struct User {
    /// Of the user and the group.
    pub ids: (u32, u32),
    pub home: PathBuf,
}

impl Users {
    pub(crate) fn read() -> Self {
        let [passwd, groups] =
            ["/etc/passwd", "/etc/group"].map(|path| fs::read_to_string(path).unwrap_or_default());
        Self { passwd, groups }
    }

    pub(crate) fn find(&self, spec: &str) -> io::Result<User> {
        let unknown = || {
            io::Error::new(
                io::ErrorKind::InvalidInput,
                format!("the image has no user {spec:.80?}"),
            )
        };
        let (ids, home) = identity(spec, &self.passwd, &self.groups).ok_or_else(unknown)?;
        Ok(User { ids, home: home.into() })
    }

    /// An id that has no name stands for itself.
    pub(crate) fn names(&self, (user, group): (u32, u32)) -> [String; 2] {
        [(&self.passwd, user), (&self.groups, group)].map(|(table, id)| {
            entry(table, &id.to_string()).map_or(id.to_string(), |fields| fields[0].into())
        })
    }
}

impl User {
    /// The path is absolute, or from the home, with or without `~`.
    pub(crate) fn locate(&self, path: &str) -> PathBuf {
        let path = Path::new(path);
        self.home.join(path.strip_prefix("~").unwrap_or(path)).components().collect()
    }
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

//! Describes a file, or all that a folder holds.

use std::{fs, io, os::unix::fs::MetadataExt, path::Path};

use rustix::{
    buffer::spare_capacity,
    fs::{lgetxattr, llistxattr},
};
use sablon_protocol::{
    Code, Result,
    anywhere::{Attributes, Details},
    wire::MAX_FRAME,
};

use crate::{errors::Explain, files::entry, users::Users};

/// Ext4 keeps all of a file's in one block.
const ATTRIBUTE_BYTES: usize = 4096;

pub(in crate::files) fn describe(path: &Path, users: &Users) -> io::Result<Details> {
    let metadata = path.symlink_metadata()?;
    let [owner, group] = users.names((metadata.uid(), metadata.gid()));
    let link = metadata.is_symlink().then(|| fs::canonicalize(path).or(fs::read_link(path)));
    let link = link.transpose()?.map(|target| {
        let kind = path.metadata().ok().map(|found| entry(path, &found).kind);
        (target.to_string_lossy().into_owned(), kind)
    });
    let (entry, attributes) = (entry(path, &metadata), attributes(path));
    Ok(Details { entry, path: path.to_string_lossy().into_owned(), owner, group, link, attributes })
}

fn attributes(path: &Path) -> Attributes {
    let mut names = Vec::with_capacity(ATTRIBUTE_BYTES);
    // A file system that has none refuses to list them.
    let _ = llistxattr(path, spare_capacity(&mut names));
    let read = |name: &str| {
        let mut value = Vec::with_capacity(ATTRIBUTE_BYTES);
        lgetxattr(path, name, spare_capacity(&mut value)).ok()?;
        Some((name.to_owned(), String::from_utf8_lossy(&value).into_owned()))
    };
    let names = String::from_utf8_lossy(&names);
    names.split('\0').filter(|name| name.starts_with("user.")).filter_map(read).collect()
}

/// Links below the folder itself are not followed.
pub(super) fn list(folder: &Path, depth: u32, users: &Users, quoted: &str) -> Result<Vec<Details>> {
    let children = |folder: &Path, level: u32| -> io::Result<Vec<_>> {
        let paths = fs::read_dir(folder)?.map(|found| Ok((found?.path(), level)));
        let mut paths = paths.collect::<io::Result<Vec<_>>>()?;
        paths.sort_by(|a, b| b.cmp(a));
        Ok(paths)
    };
    let mut waiting = children(folder, 1).cannot(format_args!("list {quoted}"))?;
    let (mut all, mut bytes) = (Vec::new(), 0);
    while let Some((path, level)) = waiting.pop() {
        // One that has vanished since is left out.
        let Ok(details) = describe(&path, users) else { continue };
        if level < depth && details.link.is_none() {
            waiting.extend(children(&path, level + 1).unwrap_or_default());
        }
        bytes += serde_json::to_vec(&details).cannot("list")?.len() + 1;
        if bytes > MAX_FRAME - 1024 {
            let many = format!("The list of {quoted} is over 16 MiB. Ask for less depth.");
            return Err(Code::TooLarge.because(many));
        }
        all.push(details);
    }
    Ok(all)
}

//! The code as a download holds it, and an account of what that leaves out.

use std::os::fd::BorrowedFd;

use rustix::fs::Stat;
use sablon_protocol::{
    Code, Result,
    api::{CodeSummary, LeftOut, Omission},
    archive::MAX_LISTED,
};

use super::{Purpose::Shipping, data, each_of_code, limits::Tally};
use crate::{
    errors::{list, shown},
    folder::Folder,
    walk::Found,
};

/// Visits what a download holds, by paths from the top of the workspace.
pub(crate) fn each_to_ship(
    volume: BorrowedFd,
    keep: &[String],
    mut visit: impl FnMut(&[u8], &Stat) -> Result<()>,
) -> Result<()> {
    let mut tally = Tally::default();
    each_of_code(
        volume,
        keep,
        Shipping,
        |path, _, stat| tally.count(path, stat).and_then(|()| visit(path, stat)),
        |_, _, _| {},
    )
}

pub fn summarise_code(volume: BorrowedFd, keep: &[String]) -> Result<CodeSummary> {
    let mut summary = CodeSummary::default();
    let CodeSummary { files, bytes, left_out, unlisted, databases } = &mut summary;
    each_of_code(
        volume,
        keep,
        Shipping,
        |path, found, stat| {
            if !found.kind.is_dir() {
                (*files, *bytes) = (*files + 1, bytes.saturating_add(stat.st_size as u64));
            }
            if is_database(found) {
                list(databases, path);
            }
            Ok(())
        },
        |path, found, reason| {
            let slash = if found.kind.is_dir() { "/" } else { "" };
            match left_out.len() < MAX_LISTED {
                true => left_out.push(LeftOut { path: shown(path) + slash, reason }),
                false => *unlisted += 1,
            }
        },
    )?;
    left_out.sort();
    databases.sort();
    Ok(summary)
}

/// Secrets, databases and installs. Ignored folders are among them, since they were not looked into.
pub fn uncommittable(volume: BorrowedFd, keep: &[String]) -> Result<Vec<String>> {
    let (mut databases, mut omitted) = (Vec::new(), Vec::new());
    each_of_code(
        volume,
        keep,
        Shipping,
        |path, found, _| {
            databases.extend(is_database(found).then(|| path.to_vec()));
            Ok(())
        },
        |path, found, why| {
            if why != Omission::Ignored || found.kind.is_dir() || is_database(found) {
                omitted.push(path.to_vec());
            }
        },
    )?;
    let text = |path| {
        String::from_utf8(path).map_err(|error| {
            let path = shown(error.as_bytes());
            Code::Conflict.because(format!("{path} has a name that is not UTF-8. Rename it."))
        })
    };
    databases.into_iter().chain(omitted).map(text).collect()
}

fn is_database(found: &Found) -> bool {
    if found.kind.is_dir() {
        Folder::open(found.parent, found.name).is_ok_and(|it| data::is_database_folder(&it))
    } else {
        found.kind.is_file() && data::is_database(found.parent, found.name)
    }
}

//! The code as a download holds it, and an account of what that leaves out.

use std::os::fd::BorrowedFd;

use rustix::fs::Stat;
use sablon_protocol::{
    Result,
    api::{CodeSummary, LeftOut},
    archive::MAX_LISTED,
};

use super::{Purpose::Shipping, data, each_of_code, limits::Tally};
use crate::{
    errors::{list, shown},
    folder::Folder,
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
            let is_database = if found.kind.is_dir() {
                Folder::open(found.parent, found.name).is_ok_and(|it| data::is_database_folder(&it))
            } else {
                (*files, *bytes) = (*files + 1, bytes.saturating_add(stat.st_size as u64));
                data::is_database(found.parent, found.name)
            };
            if is_database {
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

//! What differs between two versions, line by line, within bounds that a page can show.

use std::{
    os::fd::BorrowedFd,
    time::{Duration, Instant},
};

use bstr::ByteSlice;
use gix_object::{Kind, tree::EntryKind};
use sablon_protocol::{
    Result,
    api::{CodeKind, Diff, FileDiff, FileStatus},
    code::Tree,
};
use similar::{ChangeTag, TextDiff};

use super::{
    changes::{self, Change},
    id_of,
    objects::Objects,
    repository::Repository,
    trees::Content,
};

const MAX_LISTED: usize = 1000;
const MAX_COMPARED_BYTES: usize = 2 << 20;
const MAX_PATCH_BYTES: usize = 64 << 10;
const MAX_TOTAL_BYTES: usize = 1 << 20;
/// After this, patches are still right but may be longer than they need be.
const SEARCH_TIME: Duration = Duration::from_secs(3);

/// With no `from`, every file is added.
pub fn diff(volume: BorrowedFd, from: Option<&Tree>, to: &Tree) -> Result<Diff> {
    let objects = Repository::objects(volume)?;
    let changes = changes::between(&objects, from.map(id_of).transpose()?, id_of(to)?)?;
    let (mut room, deadline) = (MAX_TOTAL_BYTES, Instant::now() + SEARCH_TIME);
    let files = changes.iter().take(MAX_LISTED).map(|change| {
        let file = compare(&objects, change, room.min(MAX_PATCH_BYTES), deadline)?;
        room -= file.patch.len();
        Ok(file)
    });
    let unlisted = changes.len().saturating_sub(MAX_LISTED) as u64;
    Ok(Diff { files: files.collect::<Result<_>>()?, unlisted })
}

fn compare(objects: &Objects, change: &Change, room: usize, deadline: Instant) -> Result<FileDiff> {
    let read =
        |side: Option<Content>| side.map_or(Ok(vec![]), |it| objects.read(Kind::Blob, it.id));
    let (before, after) = (read(change.before)?, read(change.after)?);
    let kinds = change.before.zip(change.after).map(|(a, b)| [kind_of(a), kind_of(b)]);
    let mut file = FileDiff {
        path: change.path.to_str_lossy().into_owned(),
        status: match (change.before, change.after) {
            (None, _) => FileStatus::Added,
            (_, None) => FileStatus::Removed,
            _ => FileStatus::Modified,
        },
        kinds: kinds.filter(|[before, after]| before != after),
        added_lines: 0,
        removed_lines: 0,
        binary: is_binary(&before) || is_binary(&after),
        patch: String::new(),
        truncated: false,
    };
    if file.binary || before.len().max(after.len()) > MAX_COMPARED_BYTES {
        return Ok(FileDiff { truncated: !file.binary, ..file });
    }
    // As Git cuts them: a carriage return alone ends no line.
    let [before, after] = [&before, &after].map(|it| Vec::from_iter(it.lines_with_terminator()));
    let lines = TextDiff::configure()
        .deadline(deadline)
        .newline_terminated(true)
        .diff_slices(&before, &after);
    let count = |tag| lines.iter_all_changes().filter(|line| line.tag() == tag).count() as u64;
    (file.added_lines, file.removed_lines) = (count(ChangeTag::Insert), count(ChangeTag::Delete));
    file.patch = lines.unified_diff().to_string();
    if file.patch.len() > room {
        let whole_lines = file.patch.as_bytes()[..room].rfind_byte(b'\n').map_or(0, |end| end + 1);
        file.patch = file.patch[..whole_lines].into();
        file.truncated = true;
    }
    Ok(file)
}

/// By Git's own test.
fn is_binary(content: &[u8]) -> bool {
    content[..content.len().min(8000)].contains(&0)
}

fn kind_of(content: Content) -> CodeKind {
    match content.kind {
        EntryKind::Link => CodeKind::Symlink,
        EntryKind::BlobExecutable => CodeKind::Executable,
        _ => CodeKind::File,
    }
}

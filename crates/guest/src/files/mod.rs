//! The workspace's files.

mod anywhere;
mod folders;
mod paths;
mod read;
mod search;
mod sources;
mod watch;
mod write;

use std::{fs::Metadata, os::unix::fs::MetadataExt, path::Path};

use sablon_protocol::api::{Entry, EntryKind};

pub(crate) use self::{
    anywhere::anywhere,
    folders::{list, remove, rename},
    read::read,
    search::search,
    watch::{is_made_by_tools, watch},
    write::write,
};

/// How much of a file is in memory at once, in each direction.
const CHUNK: usize = 1 << 20;

fn entry(path: &Path, metadata: &Metadata) -> Entry {
    let kind = match metadata.file_type() {
        kind if kind.is_file() => EntryKind::File,
        kind if kind.is_dir() => EntryKind::Folder,
        kind if kind.is_symlink() => EntryKind::Link,
        _ => EntryKind::Other,
    };
    let modified_at = metadata.modified().ok().and_then(|time| time.try_into().ok());
    Entry {
        name: path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        kind,
        size: metadata.len(),
        mode: metadata.mode() & 0o7777,
        modified_at: modified_at.unwrap_or_default(),
        version: version(metadata),
    }
}

/// The time of the last change, unlike that of the last write, is one that no program can set.
fn version(file: &Metadata) -> String {
    format!("{:x}-{:x}-{:x}.{:x}", file.ino(), file.len(), file.ctime(), file.ctime_nsec())
}

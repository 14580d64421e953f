//! Recognises what belongs to the running app, or to its owner, although it is in the workspace.

use bstr::ByteSlice;

use crate::folder::Folder;

const SAMPLE_ENDINGS: [&str; 4] = [".example", ".sample", ".template", ".dist"];
const COMPANION_ENDINGS: [&str; 4] = ["-wal", "-shm", "-journal", ".wal"];

/// How SQLite, DuckDB and Redis begin their files, each at its offset.
const SIGNATURES: [(usize, &[u8]); 3] =
    [(0, b"SQLite format 3\0"), (8, b"DUCK@\0"), (0, b"REDIS00")];

/// What PostgreSQL, MySQL and MongoDB leave at the top of their folders.
const SERVER_MARKS: [&str; 3] = ["PG_VERSION", "ibdata1", "WiredTiger"];

const SOURCE_EXTENSIONS: [&str; 20] = [
    "astro",
    "cjs",
    "cs",
    "css",
    "ex",
    "gitignore",
    "gitkeep",
    "go",
    "java",
    "js",
    "jsx",
    "mjs",
    "php",
    "py",
    "rb",
    "rs",
    "svelte",
    "ts",
    "tsx",
    "vue",
];

fn extension(name: &[u8]) -> &[u8] {
    name.rsplit_once_str(".").map_or(b"", |(_, extension)| extension)
}

/// `.env`, `.env.local` and the like.
pub(super) fn holds_secrets(name: &[u8]) -> bool {
    (name == b".env" || name.starts_with(b".env."))
        && !SAMPLE_ENDINGS.iter().any(|ending| name.ends_with_str(ending))
}

/// A database's file, or the log or journal beside it.
pub(crate) fn is_database(folder: &Folder, name: &[u8]) -> bool {
    let of = COMPANION_ENDINGS.iter().find_map(|ending| name.strip_suffix(ending.as_bytes()));
    let name = of.unwrap_or(name);
    let start = folder.read(name, 16).unwrap_or_default();
    SIGNATURES.iter().any(|(at, bytes)| start.get(*at..).is_some_and(|it| it.starts_with(bytes)))
        || match extension(name) {
            b"sqlite" | b"sqlite3" | b"duckdb" => true,
            // A new one is empty, and an encrypted one has no signature.
            b"db" => start.is_empty() || start.contains(&0) || !start.is_ascii(),
            _ => false,
        }
}

pub(super) fn is_database_folder(folder: &Folder) -> bool {
    SERVER_MARKS.iter().any(|mark| folder.has(mark))
}

/// A folder of this name holds routes as often as what they receive.
pub(super) fn is_upload(path: &[u8], name: &[u8]) -> bool {
    path.contains_str("/uploads/")
        && !SOURCE_EXTENSIONS.iter().any(|source| source.as_bytes() == extension(name))
}

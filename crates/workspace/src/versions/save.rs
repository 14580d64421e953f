//! Taking a version. Only the files that have changed since the last are read.

use std::{io, os::fd::BorrowedFd};

use gix_hash::ObjectId;
use gix_object::{Commit, Kind, WriteTo, date::Time, tree::EntryKind};
use rayon::prelude::*;
use sablon_protocol::{
    Code, OrInternal, Result,
    api::Version,
    code::{Saved, Tree},
};

use super::{
    MAX_FILE_BYTES, MAX_FILES, MAX_PATH, changes, id_of,
    known::{Fingerprint, Known},
    objects::Batch,
    repository::Repository,
    trees::{self, Content, kind_in_git},
    unwritable,
};
use crate::{
    WORKSPACE,
    errors::{Reading, shown},
    folder::{Folder, join, split},
    select::{Purpose, each_of_code, is_database},
    work::{Meter, Report, pool},
};

/// The commit's header that holds the version, so that the repository can be read on its own.
pub(super) const HEADER: &str = "sablon-version";
const MAX_NAMED: usize = 10;

struct File {
    path: Vec<u8>,
    kind: EntryKind,
    fingerprint: Option<Fingerprint>,
    blob: Option<ObjectId>,
}

/// Fills in the version's counts. Gives nothing if the code is the same as `parent`, unless
/// `anyway`.
pub fn save(
    volume: BorrowedFd,
    keep: &[String],
    mut version: Version,
    parent: Option<&Tree>,
    anyway: bool,
    progress: Report,
) -> Result<Option<Saved>> {
    let repository = Repository::lock(volume)?;
    let (known, batch) = (Known::open(&repository), Batch::new(&repository));
    let mut files = list(volume, keep, &known, &mut version.too_large)?;

    let unread: Vec<_> = files.iter_mut().filter(|file| file.blob.is_none()).collect();
    let (has_read, meter) = (!unread.is_empty(), Meter::start(unread.len() as u64, progress));
    let store = |file: &mut File| {
        let content = read(volume, file)?;
        file.blob = content.map(|content| batch.add(Kind::Blob, &content)).transpose()?;
        meter.advance(1);
        Ok::<_, sablon_protocol::Error>(())
    };
    pool()?.install(|| unread.into_par_iter().try_for_each(store))?;

    let contents = files
        .iter()
        .filter_map(|file| Some((&file.path[..], Content { kind: file.kind, id: file.blob? })));
    version.files = contents.clone().count() as u64;
    let (tree, parent) = (trees::write(&batch, contents)?, parent.map(id_of).transpose()?);
    let commit =
        (anyway || parent != Some(tree)).then(|| commit(&batch, tree, &version)).transpose()?;
    batch.keep().map_err(unwritable)?;
    if let Some(commit) = commit {
        repository.tag(&version.id, commit).map_err(unwritable)?;
    }
    if has_read {
        let blobs = files.iter().filter_map(|file| file.fingerprint.zip(file.blob));
        // Without it the next version only takes longer.
        _ = Known::replace(&repository, blobs);
    }
    Ok(commit.map(|_| {
        version.changed = count_changes(&repository, parent, tree).unwrap_or(version.files);
        Saved { version, tree: Tree(tree.to_string()) }
    }))
}

/// In order of path, each with its blob if that is known.
fn list(
    volume: BorrowedFd,
    keep: &[String],
    known: &Known,
    too_large: &mut Vec<String>,
) -> Result<Vec<File>> {
    let mut files = Vec::with_capacity(known.blobs.len());
    each_of_code(
        volume,
        keep,
        Purpose::Versions,
        |path, found, stat| {
            let Some(kind) = kind_in_git(stat) else { return Ok(()) };
            if stat.st_size as u64 > MAX_FILE_BYTES || path.len() > MAX_PATH {
                if too_large.len() < MAX_NAMED && !is_database(found.parent, found.name) {
                    too_large.push(shown(path));
                }
                return Ok(());
            }
            if files.len() == MAX_FILES {
                return Err(Code::TooLarge.because(format!(
                    "A version holds at most {MAX_FILES} files. Name the folders that are not \
                     code in .gitignore."
                )));
            }
            let fingerprint = known.fingerprint(stat);
            let blob = fingerprint.and_then(|it| known.blobs.get(&it).copied());
            files.push(File { path: path.to_vec(), kind, fingerprint, blob });
            Ok(())
        },
        |_, _, _| {},
    )?;
    files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    Ok(files)
}

/// Nothing for a file that has vanished, has grown too large, or turns out to be a database.
fn read(volume: BorrowedFd, file: &File) -> Result<Option<Vec<u8>>> {
    let path = join(WORKSPACE.as_bytes(), &file.path);
    let (folder, name) = split(&path);
    let Some(folder) = Folder::open(volume, folder).unless_vanished(&path)? else {
        return Ok(None);
    };
    if file.kind != EntryKind::Link && is_database(&folder, name) {
        return Ok(None);
    }
    let content = content_of(&folder, name, file.kind).unless_vanished(&path)?;
    Ok(content.filter(|content| content.len() as u64 <= MAX_FILE_BYTES))
}

/// At most one byte more than a version holds.
pub(super) fn content_of(folder: &Folder, name: &[u8], kind: EntryKind) -> io::Result<Vec<u8>> {
    match kind {
        EntryKind::Link => Ok(rustix::fs::readlinkat(folder, name, [])?.into_bytes()),
        _ => folder.read(name, MAX_FILE_BYTES + 1),
    }
}

fn commit(batch: &Batch, tree: ObjectId, version: &Version) -> Result<ObjectId> {
    let json = serde_json::to_string(version).or_internal("encoding a version")?;
    let mut commit = Commit {
        tree,
        parents: Default::default(),
        author: Default::default(),
        committer: Default::default(),
        encoding: None,
        message: format!("{}\n", version.label).into(),
        extra_headers: vec![(HEADER.into(), json.into())],
    };
    for person in [&mut commit.author, &mut commit.committer] {
        (person.name, person.email) = ("Sablon".into(), "sablon@localhost".into());
        person.time = Time::new(version.created_at.as_second(), 0);
    }
    let mut bytes = Vec::new();
    commit.write_to(&mut bytes).or_internal("encoding a commit")?;
    batch.add(Kind::Commit, &bytes)
}

/// None if the parent's files are lost, which must not prevent a new version.
pub(super) fn count_changes(
    repository: &Repository,
    parent: Option<ObjectId>,
    tree: ObjectId,
) -> Option<u64> {
    Some(changes::between(&repository.objects, Some(parent?), tree).ok()?.len() as u64)
}

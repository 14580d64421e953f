//! Changes one path of the workspace, unless something unsaved is there. Each verb says whether the
//! path is now as the version has it.

use std::{io, os::fd::BorrowedFd};

use gix_object::{Kind, tree::EntryKind};
use rustix::{
    fs::{self, AtFlags, Gid, Mode, RenameFlags, Stat, Uid},
    io::Errno,
};
use sablon_protocol::guest::USER_ID;

use crate::{
    folder::{Folder, ancestors, kind_of, split},
    unpack::target::reach,
    versions::{
        changes::Change,
        objects::hash,
        save::content_of,
        trees::{Content, kind_in_git},
    },
    walk::walk,
};

pub(super) struct Workspace<'a>(pub BorrowedFd<'a>);

impl Workspace<'_> {
    pub(super) fn remove(&self, change: &Change) -> io::Result<bool> {
        let (folder, name) = split(&change.path);
        let Ok(folder) = Folder::open(self.0, folder) else { return Ok(true) };
        let Ok(stat) = folder.stat(name) else { return Ok(true) };
        let is_saved = content(&folder, name, &stat) == change.before;
        if is_saved {
            fs::unlinkat(&folder, name, AtFlags::empty())?;
        }
        Ok(is_saved)
    }

    /// By renaming, which a dev server sees as an editor's save.
    pub(super) fn put(&self, change: &Change, drafts: &Folder, draft: &str) -> io::Result<bool> {
        let (folder, name) = split(&change.path);
        let folder = match reach(self.0, folder) {
            Err(Errno::NOTDIR | Errno::LOOP | Errno::EXIST) => return Ok(false),
            reached => reached?,
        };
        self.remove_if_hollow(&change.path);
        let old = folder.stat(name).ok();
        if let Some(old) = &old {
            let now = content(&folder, name, old);
            if now.is_none() || now != change.before {
                return Ok(now == change.after);
            }
        }
        dress(drafts, draft, change.after.map(|after| after.kind), old)?;
        let flags = if old.is_some() { RenameFlags::empty() } else { RenameFlags::NOREPLACE };
        match fs::renameat_with(drafts, draft, &folder, name, flags) {
            Err(Errno::EXIST | Errno::ISDIR) => Ok(false),
            renamed => Ok(renamed.map(|()| true)?),
        }
    }

    pub(super) fn remove_emptied_above(&self, path: &[u8]) {
        ancestors(path).rev().all(|folder| self.remove_folder(folder));
    }

    /// A folder that holds nothing but folders.
    fn remove_if_hollow(&self, path: &[u8]) {
        let (mut folders, mut is_hollow) = (Vec::new(), true);
        _ = walk(self.0, path, (), |found, ()| {
            is_hollow &= found.kind.is_dir();
            folders.extend(is_hollow.then(|| found.path.to_vec()));
            Ok(is_hollow.then_some(()))
        });
        folders.iter().rev().all(|folder| is_hollow && self.remove_folder(folder));
    }

    /// Only an empty one goes.
    fn remove_folder(&self, path: &[u8]) -> bool {
        let (parent, name) = split(path);
        Folder::open(self.0, parent)
            .and_then(|it| fs::unlinkat(it, name, AtFlags::REMOVEDIR))
            .is_ok()
    }
}

fn content(folder: &Folder, name: &[u8], stat: &Stat) -> Option<Content> {
    let kind = kind_in_git(stat)?;
    Some(Content { kind, id: hash(Kind::Blob, &content_of(folder, name, kind).ok()?).ok()? })
}

/// Versions hold no owners, and of permissions only whether a file runs. The rest stays as it was.
fn dress(
    drafts: &Folder,
    name: &str,
    kind: Option<EntryKind>,
    old: Option<Stat>,
) -> io::Result<()> {
    let old = old.filter(|old| kind_of(old).is_file());
    let (uid, gid, mode) =
        old.map_or((USER_ID, USER_ID, 0o644), |old| (old.st_uid, old.st_gid, old.st_mode & 0o666));
    let (uid, gid) = (Some(Uid::from_raw(uid)), Some(Gid::from_raw(gid)));
    fs::chownat(drafts, name, uid, gid, AtFlags::SYMLINK_NOFOLLOW)?;
    let mode = match kind {
        Some(EntryKind::BlobExecutable) => mode | 0o100 | (mode & 0o044) >> 2,
        Some(EntryKind::Blob) => mode,
        _ => return Ok(()),
    };
    Ok(fs::chmodat(drafts, name, Mode::from_raw_mode(mode), AtFlags::empty())?)
}

//! Which files are a project's code. Downloads, publishing and versions all ask here.

use std::{
    collections::HashSet,
    hash::{BuildHasher, RandomState},
    os::fd::BorrowedFd,
};

use rustix::fs::{FileType, Stat};
use sablon_protocol::{Result, api::Omission};

use super::{IGNORE_FILE, Remade, Rules, RulesId, data, git::each_tracked, in_workspace, overlap};
use crate::{
    WORKSPACE,
    errors::Reading,
    folder::{Folder, ancestors, below, join, kind_of},
    walk::{Found, walk},
};

const INSTALLED: [&[u8]; 2] = [b"node_modules", b".next"];
const MAX_RULES_BYTES: u64 = 256 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// A download or a publish.
    Shipping,
    /// Going back rewrites and removes what versions hold, so they leave out more.
    Versions,
}

/// What holds for all that is in a folder.
#[derive(Clone, Copy, Default)]
struct Scope {
    rules: RulesId,
    /// The folder is left out, and entered only for what Git tracks.
    omitted: Option<Omission>,
}

/// Visits the code, each folder before what is in it, and apart from it whatever is left out.
/// Both get paths from the top of the workspace.
pub(crate) fn each_of_code(
    volume: BorrowedFd,
    keep: &[String],
    purpose: Purpose,
    mut visit: impl FnMut(&[u8], &Found, &Stat) -> Result<()>,
    mut omit: impl FnMut(&[u8], &Found, Omission),
) -> Result<()> {
    let mut judge = Judge {
        volume,
        purpose,
        keep: keep.iter().filter_map(|path| in_workspace(path)).collect(),
        rules: Rules::default(),
        unread_repositories: Vec::new(),
        hasher: RandomState::new(),
        tracked: HashSet::new(),
    };
    walk(volume, WORKSPACE.as_bytes(), Scope::default(), |found, scope| {
        let path = below(WORKSPACE.as_bytes(), found.path).unwrap_or_default();
        if path.is_empty() {
            return judge.enter(found, scope);
        }
        let omitted = scope.omitted.or_else(|| judge.omission(found, scope.rules));
        let stays = omitted.is_none() && !judge.is_upload(found) || judge.stays_if_tracked(found);
        // Of a folder that stays in part, it is said once that the rest does not.
        if let Some(why) = omitted.filter(|_| scope.omitted.is_none())
            && (!stays || found.kind.is_dir())
        {
            omit(path, found, why);
        }
        if !stays {
            return Ok(None);
        }
        let stat = found.parent.stat(found.name).unless_vanished(found.path)?;
        let Some(stat) = stat.filter(|stat| kind_of(stat) == found.kind) else { return Ok(None) };
        visit(path, found, &stat)?;
        if found.kind.is_dir() { judge.enter(found, Scope { omitted, ..scope }) } else { Ok(None) }
    })
}

/// A version that lacks such a file says nothing of whether it was there.
pub(crate) fn is_code_only_if_tracked(path: &[u8]) -> bool {
    let mut names = path.rsplit(|byte| *byte == b'/');
    data::is_upload(&join(WORKSPACE.as_bytes(), path), names.next().unwrap_or_default())
        || names.any(|folder| INSTALLED.contains(&folder))
}

struct Judge<'a> {
    volume: BorrowedFd<'a>,
    purpose: Purpose,
    keep: Vec<Vec<u8>>,
    rules: Rules,
    /// An index is read only once something depends on it.
    unread_repositories: Vec<Vec<u8>>,
    hasher: RandomState,
    /// Tracked files and the folders above them. An index that cannot be read tracks nothing,
    /// since a doubt must not let a secret out.
    tracked: HashSet<u64>,
}

impl Judge<'_> {
    fn enter(&mut self, found: &Found, scope: Scope) -> Result<Option<Scope>> {
        let folder = Folder::open(found.parent, found.name).unless_vanished(found.path)?;
        let Some(folder) = folder else { return Ok(None) };
        if self.purpose == Purpose::Versions && data::is_database_folder(&folder) {
            return Ok(None);
        }
        if scope.omitted.is_none() && folder.has(".git") {
            self.unread_repositories.push(found.path.to_vec());
        }
        let text = folder.read(IGNORE_FILE, MAX_RULES_BYTES).unless_vanished(found.path)?;
        let rules = text.map_or(scope.rules, |text| self.rules.add(scope.rules, found.path, &text));
        Ok(Some(Scope { rules, ..scope }))
    }

    fn omission(&self, found: &Found, rules: RulesId) -> Option<Omission> {
        let is_folder = found.kind.is_dir();
        Some(match () {
            () if found.name == b".git" => Omission::Git,
            () if !is_of_code_kind(found.kind) => Omission::Special,
            () if is_folder && self.is_installed(found) => Omission::Installed,
            () if data::holds_secrets(found.name) => Omission::Secrets,
            () if self.rules.ignore(rules, found.path, is_folder) => Omission::Ignored,
            () => return None,
        })
    }

    fn is_installed(&self, folder: &Found) -> bool {
        // Going back to before a `package.json` leaves these with no evidence beside them.
        let is_orphan = self.purpose == Purpose::Versions && INSTALLED.contains(&folder.name);
        (is_orphan || Remade::recognise(folder).is_some())
            && !self.keep.iter().any(|kept| overlap(kept, folder.path))
    }

    fn is_upload(&self, found: &Found) -> bool {
        self.purpose == Purpose::Versions
            && !found.kind.is_dir()
            && data::is_upload(found.path, found.name)
    }

    fn stays_if_tracked(&mut self, found: &Found) -> bool {
        let is_private = self.purpose == Purpose::Versions && data::holds_secrets(found.name);
        if found.name == b".git" || !is_of_code_kind(found.kind) || is_private {
            return false;
        }
        let Self { volume, hasher, tracked, .. } = self;
        for top in self.unread_repositories.drain(..) {
            each_tracked(*volume, &top, |path| {
                let path = join(&top, path);
                // From the inside out, as far as the first that is known.
                let upwards = [&path[..]].into_iter().chain(ancestors(&path).rev());
                upwards.map(|it| hasher.hash_one(it)).all(|it| tracked.insert(it));
            });
        }
        tracked.contains(&hasher.hash_one(found.path))
    }
}

fn is_of_code_kind(kind: FileType) -> bool {
    matches!(kind, FileType::RegularFile | FileType::Directory | FileType::Symlink)
}

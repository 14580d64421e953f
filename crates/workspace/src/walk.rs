//! Goes through a tree of any depth with one open folder and no recursion.

use std::os::fd::BorrowedFd;

use rustix::fs::FileType;
use sablon_protocol::Result;

use crate::{
    errors::Reading,
    folder::{Folder, join, kind_of, split},
};

pub(crate) struct Found<'a> {
    pub path: &'a [u8],
    pub name: &'a [u8],
    pub parent: &'a Folder,
    pub kind: FileType,
}

/// Visits `root` and what it holds: all of a folder's entries, then those of each subfolder.
///
/// `visit` has a folder entered by returning the state with which to visit its entries.
pub(crate) fn walk<S: Copy>(
    volume: BorrowedFd,
    root: &[u8],
    state: S,
    mut visit: impl FnMut(&Found, S) -> Result<Option<S>>,
) -> Result<()> {
    let (above, name) = split(root);
    let Some(parent) = Folder::open(volume, above).unless_vanished(above)? else { return Ok(()) };
    let found = parent.stat(name).unless_vanished(root)?;
    if !found.is_some_and(|stat| kind_of(&stat).is_dir()) {
        return Ok(());
    }
    let root = Found { path: root, name, parent: &parent, kind: FileType::Directory };
    let Some(state) = visit(&root, state)? else { return Ok(()) };

    // A folder waits as its name and the length of its parent's path, which `path` still begins
    // with when its turn comes.
    let mut path = above.to_vec();
    let mut waiting = vec![(path.len(), Box::<[u8]>::from(name), state)];
    #[cfg(target_os = "linux")]
    let mut buffer = vec![std::mem::MaybeUninit::uninit(); 32 << 10];
    while let Some((parent_len, name, state)) = waiting.pop() {
        path = join(&path[..parent_len], &name);
        let Some(folder) = Folder::open(volume, &path).unless_vanished(&path)? else { continue };
        #[cfg(target_os = "linux")]
        let mut entries = rustix::fs::RawDir::new(&folder, &mut buffer);
        #[cfg(target_os = "macos")]
        let Some(mut entries) = rustix::fs::Dir::read_from(&folder).unless_vanished(&path)? else {
            continue;
        };
        while let Some(entry) = entries.next().transpose().unless_vanished(&path)?.flatten() {
            let name = entry.file_name().to_bytes();
            if matches!(name, b"." | b"..") {
                continue;
            }
            let kind = match entry.file_type() {
                FileType::Unknown => folder.stat(name).as_ref().map_or(FileType::Unknown, kind_of),
                kind => kind,
            };
            let found = Found { path: &join(&path, name), name, parent: &folder, kind };
            if let Some(state) = visit(&found, state)?.filter(|_| kind.is_dir()) {
                waiting.push((path.len(), name.into(), state));
            }
        }
    }
    Ok(())
}

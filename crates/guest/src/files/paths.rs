//! Resolves a caller's path, and refuses one that leads out of the workspace.
//!
//! This keeps mistakes inside the workspace. What keeps the host safe is the container: the guest
//! has no more reach than a command with sudo.

use std::{
    fs,
    path::{Component, Path, PathBuf},
};

use rustix::io::Errno;
use sablon_protocol::{Code, Result, guest::WORKSPACE};

use crate::errors::Explain;

/// The kernel's own bounds.
const MAX_LINKS: u32 = 40;
const MAX_PATH: usize = 4096;

/// Where the path leads, with every link followed. It need not exist.
pub(super) fn target(path: &str) -> Result<PathBuf> {
    resolve(Path::new(WORKSPACE), path, true)
}

/// The entry that the path names, which may be a link, and is never the workspace itself.
pub(super) fn name(path: &str) -> Result<PathBuf> {
    let name = resolve(Path::new(WORKSPACE), path, false)?;
    if name == Path::new(WORKSPACE) {
        let message = "The workspace itself cannot be removed, moved or replaced.";
        return Err(Code::InvalidRequest.because(message));
    }
    Ok(name)
}

/// As [`target`], for an absolute path that may lead anywhere.
pub(super) fn followed(path: &Path) -> Result<PathBuf> {
    resolve(Path::new("/"), &path.to_string_lossy(), true)
}

/// A resolved path as callers know it.
pub(super) fn relative(path: &Path) -> String {
    path.strip_prefix(WORKSPACE).unwrap_or(path).to_string_lossy().into_owned()
}

fn resolve(root: &Path, path: &str, follow_last: bool) -> Result<PathBuf> {
    if path.len() >= MAX_PATH || path.contains('\0') {
        let message = "A path must be shorter than 4,096 bytes, and hold no NUL character.";
        return Err(Code::InvalidRequest.because(message));
    }
    let mut resolved = root.to_owned();
    walk(&mut resolved, Path::new(path), follow_last, &mut 0)
        .cannot(format_args!("follow {path:?}"))?;
    if !resolved.starts_with(root) {
        let message = format!("{path:?} leads outside the workspace.");
        return Err(Code::PathOutsideWorkspace.because(message));
    }
    Ok(resolved)
}

fn walk(here: &mut PathBuf, path: &Path, follow_last: bool, links: &mut u32) -> Result<(), Errno> {
    let mut steps = path.components().peekable();
    while let Some(step) = steps.next() {
        match step {
            Component::CurDir => continue,
            Component::ParentDir => _ = here.pop(),
            step => here.push(step),
        }
        if (follow_last || steps.peek().is_some())
            && let Ok(link) = fs::read_link(&here)
        {
            *links += 1;
            if *links > MAX_LINKS {
                return Err(Errno::LOOP);
            }
            here.pop();
            walk(here, &link, true, links)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_path_counts_by_where_it_ends_up() {
        let parent = tempfile::tempdir().unwrap();
        let root = parent.path().canonicalize().unwrap().join("workspace");
        fs::create_dir_all(root.join("src/deep")).unwrap();
        symlink("src/deep", root.join("near")).unwrap();
        symlink(root.join("src"), root.join("absolute")).unwrap();
        symlink("../workspace-2/new", root.join("out")).unwrap();
        symlink("loop", root.join("loop")).unwrap();
        let follow = |path| resolve(&root, path, true).map_err(|error| error.code);

        assert_eq!(follow(""), Ok(root.clone()));
        assert_eq!(follow("near/../new/file"), Ok(root.join("src/new/file")));
        assert_eq!(follow("./absolute//deep/"), Ok(root.join("src/deep")));
        for path in ["..", "/etc/passwd", "src/../../x", "out", "out/x", "missing/../out"] {
            assert_eq!(follow(path), Err(Code::PathOutsideWorkspace), "{path}");
        }
        assert_eq!(follow("loop"), Err(Code::InvalidRequest));
        assert_eq!(resolve(&root, "out", false), Ok(root.join("out")));
        assert!(resolve(&root, "out/x", false).is_err());
    }
}

//! Where on the volume a zip's entries go. People supply our archives zipped again by another
//! program, or only their code.

use bstr::ByteSlice;

use crate::{
    ROOTS, WORKSPACE,
    folder::{below, join},
    format::manifest,
};

/// What macOS and Windows leave in a folder that was looked at.
const LITTER: [&str; 3] = [".DS_Store", "Thumbs.db", "desktop.ini"];
const RESOURCE_FORKS: &[u8] = b"__MACOSX";

pub(super) struct Layout {
    /// The one folder that holds everything, or nothing.
    wrapper: Vec<u8>,
    /// Whether the zip is of a whole volume, and not only of what goes in the workspace.
    of_volume: bool,
}

impl Layout {
    pub(super) const OURS: Self = Self { wrapper: Vec::new(), of_volume: true };
    pub(super) const OUR_CODE: Self = Self { wrapper: Vec::new(), of_volume: false };

    pub(super) fn manifest_path(&self) -> Option<Vec<u8>> {
        self.of_volume.then(|| join(&self.wrapper, manifest::NAME.as_bytes()))
    }

    /// `None` for an entry that is no part of the project.
    pub(super) fn place(&self, path: &[u8]) -> Option<Vec<u8>> {
        let path = below(&self.wrapper, path)?;
        let top = first_name(path).0;
        if path.is_empty() || top == RESOURCE_FORKS {
            None
        } else if self.of_volume && is_one_of(&ROOTS, top) {
            Some(path.to_vec())
        } else if self.of_volume && (path == manifest::NAME.as_bytes() || is_one_of(&LITTER, path))
        {
            None
        } else {
            Some(join(WORKSPACE.as_bytes(), path))
        }
    }
}

/// Works a layout out from the paths in a zip.
#[derive(Default)]
pub(super) struct Clues {
    first_top: Option<Vec<u8>>,
    unwrapped: bool,
    /// At the top, and one folder down.
    levels: [Level; 2],
}

#[derive(Default)]
struct Level {
    manifest: bool,
    workspace: bool,
    other: bool,
}

impl Clues {
    pub(super) fn note(&mut self, path: &[u8], is_folder: bool) {
        let (top, rest) = first_name(path);
        if path.is_empty() || top == RESOURCE_FORKS || is_one_of(&LITTER, path) {
            return;
        }
        let is_top_file = rest.is_empty() && !is_folder;
        self.unwrapped |= is_top_file || self.first_top.get_or_insert_with(|| top.to_vec()) != top;
        self.levels[0].note(path, is_folder);
        self.levels[1].note(rest, is_folder);
    }

    pub(super) fn conclude(self) -> Layout {
        let [top, inside] = self.levels.map(|it| it.manifest || it.workspace && !it.other);
        match self.first_top {
            Some(wrapper) if !self.unwrapped && !top => Layout { wrapper, of_volume: inside },
            _ => Layout { wrapper: Vec::new(), of_volume: top },
        }
    }
}

impl Level {
    fn note(&mut self, path: &[u8], is_folder: bool) {
        let (name, rest) = first_name(path);
        let is_root = is_one_of(&ROOTS, name) && (is_folder || !rest.is_empty());
        self.manifest |= path == manifest::NAME.as_bytes();
        self.workspace |= is_root && name == WORKSPACE.as_bytes();
        self.other |= !is_root && !path.is_empty() && !is_one_of(&LITTER, path);
    }
}

fn first_name(path: &[u8]) -> (&[u8], &[u8]) {
    path.split_once_str("/").unwrap_or((path, b""))
}

fn is_one_of(names: &[&str], name: &[u8]) -> bool {
    names.iter().any(|it| it.as_bytes() == name)
}

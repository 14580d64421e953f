//! Recognises the folders that an install makes again. A name alone is not proof.

use rustix::fs::FileType;

use crate::{folder::Folder, walk::Found};

#[derive(Clone, Copy)]
pub(crate) enum Remade {
    NodeModules,
    NextBuild,
    VirtualEnv,
    CondaEnv,
    /// Fills again by itself.
    Cache,
}

impl Remade {
    /// What a folder of this name may be.
    pub(crate) fn suspect(name: &[u8]) -> Option<Self> {
        match name {
            b"node_modules" => Some(Self::NodeModules),
            b".next" => Some(Self::NextBuild),
            b".venv" | b"venv" => Some(Self::VirtualEnv),
            b"__pycache__" | b".cache" => Some(Self::Cache),
            _ => None,
        }
    }

    pub(crate) fn recognise(folder: &Found) -> Option<Self> {
        let holds_file = |folder: &Folder, name| folder.kind(name) == Some(FileType::RegularFile);
        let suspect = Self::suspect(folder.name)?;
        match suspect {
            Self::NodeModules | Self::NextBuild => {
                holds_file(folder.parent, "package.json").then_some(suspect)
            }
            Self::VirtualEnv | Self::CondaEnv => {
                let inside = Folder::open(folder.parent, folder.name).ok()?;
                if inside.kind("conda-meta") == Some(FileType::Directory) {
                    return Some(Self::CondaEnv);
                }
                holds_file(&inside, "pyvenv.cfg").then_some(Self::VirtualEnv)
            }
            Self::Cache => Some(suspect),
        }
    }
}

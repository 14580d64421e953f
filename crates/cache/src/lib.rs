//! Images and starters, unpacked in a folder that instances share. Runs as root.
//!
//! ```text
//! images/ID/{rootfs/, env.json}
//! starters/NAME-HASH/workspace/
//! drafts/                          what is being made; renamed into place once whole
//! claims/INSTANCE/                 what each instance needs
//! logs/                            the output of each step of the last build
//! ```
//!
//! An entry is named after what it was made from and never changes, so reading takes no lock.

mod claims;
mod draft;
mod import;
mod prepare;
mod progress;
mod recipes;
mod script;

use std::{
    fs::{self, DirBuilder},
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Context;
use sablon_protocol::{Env, ImageId, Slug, machine::Catalog};

pub use crate::claims::Claims;
use crate::{
    draft::Draft,
    recipes::{Recipes, StarterRecipe},
};

/// The host's programs that [`Cache::prepare`] runs.
pub const PROGRAMS: &[&str] =
    &["bash", "chroot", "curl", "mmdebstrap", "mount", "setpriv", "sha256sum", "unshare"];

/// The host's file that [`Cache::prepare`] checks Debian's signatures against, from the package
/// `debian-archive-keyring`.
pub const KEYRING: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";

const ROOTFS: &str = "rootfs";
const ENV_FILE: &str = "env.json";

#[derive(Clone)]
pub struct Cache {
    dir: PathBuf,
    recipes: Arc<Recipes>,
}

#[derive(Debug, Clone)]
pub struct Image {
    pub rootfs: PathBuf,
    pub env: Env,
}

impl Cache {
    pub fn open(dir: &Path) -> anyhow::Result<Self> {
        let failed = || format!("cannot use {} as the cache", dir.display());
        fs::create_dir_all(dir).with_context(failed)?;
        make_private(dir, &["images", "starters", "drafts", "logs"]).with_context(failed)?;
        let dir = dir.canonicalize().with_context(failed)?;
        Ok(Self { dir, recipes: Arc::new(Recipes::embedded()?) })
    }

    /// A cache for images alone, apart from this one. Its folder is made by the first import.
    pub fn apart(&self, dir: PathBuf) -> Self {
        Self { dir, recipes: self.recipes.clone() }
    }

    /// Removes every other image, and with the last the folder.
    pub fn keep_only(&self, kept: &[ImageId]) -> anyhow::Result<()> {
        if !self.dir.join("images").try_exists()? {
            return Ok(());
        }
        for entry in fs::read_dir(self.dir.join("images"))? {
            let path = entry?.path();
            if !kept.iter().any(|id| path.ends_with(id.as_str())) {
                // It leaves whole or not at all, as it came.
                fs::rename(path, Draft::new(&self.drafts_dir())?.scratch())?;
            }
        }
        draft::sweep(&self.drafts_dir())?;
        if kept.is_empty() {
            fs::remove_dir_all(&self.dir)?;
        }
        Ok(())
    }

    pub fn catalog(&self) -> Catalog {
        Catalog {
            default_image: self.recipes.image.id.clone(),
            starters: self.recipes.starters.iter().map(|recipe| recipe.starter.clone()).collect(),
        }
    }

    pub fn image(&self, id: &ImageId) -> anyhow::Result<Option<Image>> {
        let dir = self.image_dir(id);
        if !dir.try_exists()? {
            return Ok(None);
        }
        let damaged = || format!("{} is damaged; remove it", dir.display());
        let env = fs::read(dir.join(ENV_FILE)).with_context(damaged)?;
        let env = serde_json::from_slice(&env).with_context(damaged)?;
        Ok(Some(Image { rootfs: dir.join(ROOTFS), env }))
    }

    /// A folder that holds only `workspace/`, owned by `user`. Its name changes with its contents.
    pub fn starter(&self, name: &Slug) -> Option<PathBuf> {
        let recipe = self.recipes.starters.iter().find(|recipe| recipe.starter.name == *name)?;
        Some(self.starter_dir(recipe)).filter(|dir| dir.exists())
    }

    fn image_dir(&self, id: &ImageId) -> PathBuf {
        self.dir.join("images").join(id.as_str())
    }

    fn starter_dir(&self, recipe: &StarterRecipe) -> PathBuf {
        self.dir.join("starters").join(format!("{}-{:.16}", recipe.starter.name, recipe.hash))
    }

    fn drafts_dir(&self) -> PathBuf {
        self.dir.join("drafts")
    }
}

/// Only root may enter: images hold setuid programs, and starters belong to whoever has uid 1000 on
/// the host.
fn make_private(dir: &Path, folders: &[&str]) -> std::io::Result<()> {
    let make = |folder| DirBuilder::new().recursive(true).mode(0o700).create(dir.join(folder));
    folders.iter().try_for_each(make)
}

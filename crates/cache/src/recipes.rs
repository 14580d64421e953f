//! What the default image and the starters are made from: files embedded in the binary, and the
//! hashes that name the results.

use std::{collections::BTreeMap, env::consts::ARCH, fs, io, path::Path};

use anyhow::Context;
use rust_embed::{Embed, EmbeddedFile};
use sablon_protocol::{Env, ImageId, machine::Starter};
use serde::Deserialize;
use sha2::{Digest, Sha256};

#[derive(Embed)]
#[folder = "recipe"]
struct RecipeFolder;

#[derive(Embed)]
#[folder = "../../starters"]
#[exclude = "*/{node_modules,.next,.venv,__pycache__,dist}/*"]
struct StartersFolder;

pub(crate) struct Recipes {
    pub(crate) image: ImageRecipe,
    pub(crate) starters: Vec<StarterRecipe>,
    pub(crate) starter_scripts: Files,
}

pub(crate) struct ImageRecipe {
    pub(crate) id: ImageId,
    pub(crate) files: Files,
    pub(crate) env: Env,
}

pub(crate) struct StarterRecipe {
    pub(crate) starter: Starter,
    /// The shell line that installs its dependencies.
    pub(crate) install: String,
    pub(crate) files: Files,
    pub(crate) hash: String,
}

/// An item of `starters/catalog.json`.
#[derive(Deserialize)]
struct Listed {
    #[serde(flatten)]
    starter: Starter,
    #[serde(default)]
    install: String,
}

impl Recipes {
    pub(crate) fn embedded() -> anyhow::Result<Self> {
        let files = Files::under::<RecipeFolder>("image/");
        let image = ImageRecipe {
            id: files.hash_with(&[ARCH]).parse()?,
            env: parse::<RecipeFolder, _>("image/env.json")?,
            files,
        };
        let starter_scripts = Files::under::<RecipeFolder>("starter/");
        let tools = starter_scripts.hash_with(&[image.id.as_str()]);
        let starters = parse::<StartersFolder, Vec<Listed>>("catalog.json")?
            .into_iter()
            .map(|Listed { starter, install }| {
                let files = Files::under::<StartersFolder>(&format!("{}/", starter.name));
                StarterRecipe {
                    hash: files.hash_with(&[&tools, &install]),
                    starter,
                    install,
                    files,
                }
            })
            .collect();
        Ok(Self { image, starters, starter_scripts })
    }
}

fn parse<E: Embed, T: serde::de::DeserializeOwned>(path: &str) -> anyhow::Result<T> {
    let file = E::get(path).with_context(|| format!("{path} is not embedded"))?;
    serde_json::from_slice(&file.data).with_context(|| format!("{path} is malformed"))
}

/// An embedded folder's files, by their paths inside it.
pub(crate) struct Files(BTreeMap<String, EmbeddedFile>);

impl Files {
    fn under<E: Embed>(folder: &str) -> Self {
        let file = |path: &str| Some((path.strip_prefix(folder)?.to_owned(), E::get(path)?));
        Self(E::iter().filter_map(|path| file(&path)).collect())
    }

    fn hash_with(&self, other_inputs: &[&str]) -> String {
        let mut hash = Sha256::new();
        for input in other_inputs {
            hash.update(Sha256::digest(input));
        }
        for (path, file) in &self.0 {
            hash.update(Sha256::digest(path));
            hash.update(file.metadata.sha256_hash());
        }
        hex::encode(hash.finalize())
    }

    pub(crate) fn write_to(&self, dir: &Path) -> io::Result<()> {
        for (path, file) in &self.0 {
            let path = dir.join(path);
            fs::create_dir_all(path.parent().unwrap_or(dir))?;
            fs::write(path, &file.data)?;
        }
        Ok(())
    }
}

//! Images travel with a backup, since an empty machine could not get the same ones again: an
//! uploaded one has no other source, a tag moves, and the default image is built from the day's packages.

use std::{
    fs,
    process::{Child, Command, Stdio},
};

use anyhow::{Context, Result};
use sablon_cache::{Cache, Image};
use sablon_protocol::{Env, ImageId};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

#[derive(Serialize, Deserialize)]
pub(crate) struct Described {
    pub(crate) env: Env,
    /// For a default image, whose id names only its recipe: a hash of its list of packages.
    pub(crate) packages: Option<String>,
}

impl Described {
    pub(crate) fn of(image: &Image, is_default: bool) -> Result<Self> {
        let packages = is_default.then(|| packages_of(image)).transpose()?;
        Ok(Self { env: image.env.clone(), packages })
    }

    /// The id that it is to have in this cache, where another build may have its own.
    pub(crate) fn id_in(&self, cache: &Cache, id: &ImageId) -> Result<ImageId> {
        match (cache.image(id)?, &self.packages) {
            (Some(here), Some(packages)) if packages_of(&here)? != *packages => {
                Ok(hex::encode(Sha256::digest(format!("{id} {packages}"))).parse()?)
            }
            _ => Ok(id.clone()),
        }
    }
}

fn packages_of(image: &Image) -> Result<String> {
    let list = fs::read(image.rootfs.join("var/lib/dpkg/status"));
    Ok(hex::encode(Sha256::digest(list.context("the default image is damaged")?)))
}

/// Its standard output is the image as one layer. The `tar` crate would not keep hard links.
pub(crate) fn pack(image: &Image) -> Result<Child> {
    let mut tar = Command::new("tar");
    tar.args(["--create", "--file=-", "--numeric-owner", "--format=gnu"]);
    tar.args(["--warning=no-file-changed", "."]);
    tar.env_remove("TAR_OPTIONS").current_dir(&image.rootfs);
    tar.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().context("cannot run tar")
}

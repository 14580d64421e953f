//! A backup is a tar in one zstd frame, whose checksum covers all of it.

use std::{fmt, path::PathBuf};

use jiff::Timestamp;
use sablon_protocol::{Id, ImageId};
use serde::{Deserialize, Serialize};

use crate::Installation;

pub(crate) const FORMAT: u32 = 1;

/// The first entry.
#[derive(Debug, Serialize, Deserialize)]
pub struct Heading {
    pub(crate) format: u32,
    /// Sablon's.
    pub version: String,
    pub created_at: Timestamp,
    pub(crate) architecture: String,
}

/// The last entry.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Summary {
    pub projects: u64,
    pub apps: u64,
    pub volumes: u64,
    pub archives: u64,
    pub images: u64,
    /// What the installation had lost already, or what cannot be brought back.
    pub warnings: Vec<String>,
}

/// An entry's name. Its parts are checked, so none leads out of its folder.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Item {
    Heading,
    SecretKey,
    AdminToken,
    Database,
    Volume(Id),
    Archive {
        sandbox: Id,
        id: Id,
    },
    Layer {
        app: Id,
        digest: ImageId,
    },
    BuildLog {
        app: Id,
        release: u32,
    },
    Image(ImageId),
    /// A piece of the image's tar, whose length is not known beforehand.
    ImagePart(ImageId, u32),
    Summary,
}

impl Item {
    pub(crate) fn parse(name: &str) -> Option<Self> {
        Some(match name.split('/').collect::<Vec<_>>()[..] {
            ["sablon-backup.json"] => Self::Heading,
            ["secret-key"] => Self::SecretKey,
            ["admin-token"] => Self::AdminToken,
            ["server", "sablon.db"] => Self::Database,
            ["volumes", file] => Self::Volume(file.strip_suffix(".img")?.parse().ok()?),
            ["archives", sandbox, file] => Self::Archive {
                sandbox: sandbox.parse().ok()?,
                id: file.strip_suffix(".zip")?.parse().ok()?,
            },
            ["server", "apps", app, "layers", digest] => {
                Self::Layer { app: app.parse().ok()?, digest: digest.parse().ok()? }
            }
            ["server", "apps", app, "logs", file] => Self::BuildLog {
                app: app.parse().ok()?,
                release: file.strip_suffix(".log")?.parse().ok()?,
            },
            ["images", id, "image.json"] => Self::Image(id.parse().ok()?),
            ["images", id, file] => {
                Self::ImagePart(id.parse().ok()?, file.strip_prefix("tar.")?.parse().ok()?)
            }
            ["summary.json"] => Self::Summary,
            _ => return None,
        })
    }

    /// A folder that the operator chose or root owns, and the path from there.
    pub(crate) fn place_in(&self, installation: &Installation) -> (PathBuf, PathBuf) {
        let (name, data_dir) = (self.to_string(), installation.paths.data_dir());
        match name.split_once('/') {
            Some(("archives", rest)) => (installation.archive_dir.clone(), rest.into()),
            Some((folder, rest)) => (data_dir.join(folder), rest.into()),
            None => (data_dir.into(), name.into()),
        }
    }

    pub(crate) fn path_in(&self, installation: &Installation) -> PathBuf {
        let (folder, path) = self.place_in(installation);
        folder.join(path)
    }
}

impl fmt::Display for Item {
    fn fmt(&self, to: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Heading => write!(to, "sablon-backup.json"),
            Self::SecretKey => write!(to, "secret-key"),
            Self::AdminToken => write!(to, "admin-token"),
            Self::Database => write!(to, "server/sablon.db"),
            Self::Volume(id) => write!(to, "volumes/{id}.img"),
            Self::Archive { sandbox, id } => write!(to, "archives/{sandbox}/{id}.zip"),
            Self::Layer { app, digest } => write!(to, "server/apps/{app}/layers/{digest}"),
            Self::BuildLog { app, release } => write!(to, "server/apps/{app}/logs/{release}.log"),
            Self::Image(id) => write!(to, "images/{id}/image.json"),
            Self::ImagePart(id, number) => write!(to, "images/{id}/tar.{number:05}"),
            Self::Summary => write!(to, "summary.json"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_leads_out_of_its_folder() {
        for name in [
            "/secret-key",
            "../secret-key",
            "volumes/../../x.img",
            "archives/../k3v9x2m7q1ab.zip",
            "server/apps/k3v9x2m7q1ab/layers/..",
            "client.json",
        ] {
            assert_eq!(Item::parse(name), None, "{name}");
        }
    }
}

//! Tells the shared cache which images this instance needs, so that the others can go.

use std::{fs, time::Duration};

use anyhow::Result;
use sablon_cache::{Cache, Claims};
use sablon_protocol::{Id, ImageId};

use crate::{Paths, host::Host, program::blocking, sandboxes::Sandboxes};

/// In a container's bundle: the id of the image that it has mounted.
const IMAGE: &str = "image";

impl Paths {
    pub fn claims_on(&self, cache: &Cache) -> Claims {
        cache.claims_of(self.instance(), self.data_dir())
    }
}

impl Host {
    /// A full disk is no reason to refuse what the image is wanted for.
    pub(crate) fn claim(&self, image: &ImageId) {
        if let Err(error) = self.paths.claims_on(&self.cache).make(image) {
            tracing::warn!("cannot note in the cache that an image is in use: {error}");
        }
    }

    /// Without this note, every image is kept for as long as the container lives.
    pub(crate) fn note_image(&self, container: &Id, image: &ImageId) {
        _ = fs::write(self.paths.bundle(container).join(IMAGE), image.as_str());
    }

    fn image_of(&self, container: &Id) -> Option<ImageId> {
        fs::read_to_string(self.paths.bundle(container).join(IMAGE)).ok()?.parse().ok()
    }
}

impl Sandboxes {
    pub(crate) async fn clear_cache(&self, needed: Vec<ImageId>, grace: Duration) -> Result<()> {
        let (host, containers) = (self.host.clone(), self.containers().await);
        blocking(move || {
            let mounted = containers.iter().map(|(container, _)| host.image_of(&container.id));
            let needed: Option<Vec<_>> = mounted.chain(needed.into_iter().map(Some)).collect();
            for entry in host.paths.claims_on(&host.cache).review(needed.as_deref(), grace)? {
                tracing::info!(entry, "removed from the cache, since nothing used it");
            }
            Ok(())
        })
        .await
    }
}

//! What apps need that is not in the database: for a backup, and to keep it from being cleared away.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    fs,
    time::Duration,
};

use sablon_protocol::{
    Id, ImageId, OrInternal, Result,
    api::{Image, ReleaseState},
};
use sablon_store::Store;
use tokio::time::sleep;

use crate::{Publisher, app::AppRecord, history::ReleaseRecord};

/// Between two looks for unused images.
const LONGEST_REST: Duration = Duration::from_hours(1);
const SHORTEST_REST: Duration = Duration::from_millis(100);

/// What a backup takes of published apps.
#[derive(Default)]
pub struct Stock {
    /// Each app's, by digest.
    pub layers: BTreeSet<(Id, ImageId)>,
    /// The releases whose build logs are wanted.
    pub logs: Vec<(Id, u32)>,
    /// Builds and their caches, and releases that were on trial or had been replaced.
    pub needless_sandboxes: HashSet<Id>,
}

impl Stock {
    /// Makes a copy of the database forget the build caches, which a backup leaves out. They and
    /// the build logs hold the code of a DevOps job until it ends, which no backup may take.
    pub async fn take(copy: &Store) -> Result<Self> {
        let jobs = copy.projects_with_unfinished_jobs().await?;
        let needless_sandboxes = copy.sandboxes_of_apps().await?.into_iter().collect();
        let mut stock = Self { needless_sandboxes, ..Self::default() };
        for (key, mut app) in copy.apps::<AppRecord>().await? {
            let is_in_a_job = jobs.iter().any(|project| project.id == key.project);
            if is_in_a_job && app.live.is_none() {
                copy.remove_app(&key.id).await?;
                continue;
            }
            (app.installed, app.steps) = (None, None);
            copy.save_app(&key, &app).await?;
            for sandbox in app.sandboxes() {
                stock.needless_sandboxes.remove(&sandbox);
            }
            for release in copy.releases::<ReleaseRecord>(&key.id).await? {
                stock.logs.extend((!is_in_a_job).then(|| (key.id.clone(), release.number)));
                let built = release.built.filter(|_| release.state == ReleaseState::Retired);
                let layers = built.into_iter().flat_map(|built| built.layers);
                stock.layers.extend(layers.map(|layer| (key.id.clone(), layer.digest)));
            }
        }
        Ok(stock)
    }
}

/// The images of the cache that any record names, each with its source.
pub async fn needed_images(store: &Store) -> Result<BTreeMap<ImageId, String>> {
    let mut images = store.pinned_images().await?;
    for (key, _) in store.apps::<AppRecord>().await? {
        let releases = store.releases::<ReleaseRecord>(&key.id).await?;
        let bases = releases.into_iter().filter_map(|release| release.built?.base);
        images.extend(bases.map(|base| (base, Image::DEFAULT.into())));
    }
    Ok(images)
}

impl Publisher {
    /// Removes the images that nothing has used for `grace`, for as long as the server runs.
    pub async fn clear_unused_images(self, grace: Duration) {
        loop {
            // A failure has been logged, and costs only room.
            _ = self.clear_images_once(grace).await;
            sleep((grace / 4).clamp(SHORTEST_REST, LONGEST_REST)).await;
        }
    }

    async fn clear_images_once(&self, grace: Duration) -> Result<()> {
        let context = &self.0;
        let no_export = context.packing_a_base.lock().await;
        let needed = Vec::from_iter(needed_images(&context.store).await?.into_keys());
        for packed in fs::read_dir(context.bases_dir()).into_iter().flatten().flatten() {
            if !needed.iter().any(|id| packed.file_name() == id.as_str()) {
                tokio::fs::remove_dir_all(packed.path()).await.or_internal("removing a base")?;
            }
        }
        drop(no_export);
        context.sandboxes.images().clear_unused(needed, grace).await
    }
}

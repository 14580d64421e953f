//! A release's image, as a file or in a registry.

use bytes::Bytes;
use futures::{Stream, TryStreamExt};
use sablon_images::{Built, Export, Shelf};
use sablon_protocol::{
    Error, ImageId, OrInternal, Result,
    api::{Push, Pushed, Role},
};

use crate::{App, Context};

impl Context {
    pub(crate) fn bases_dir(&self) -> std::path::PathBuf {
        self.config.dir.join("bases")
    }
}

impl App {
    /// A tar that `docker load`, Podman and skopeo read, and its name without an extension.
    pub async fn export(
        &self,
        number: u32,
    ) -> Result<(String, impl Stream<Item = Result<Bytes>> + use<>)> {
        let name = &self.key.subdomain;
        let tar = self.whole_image(number).await?.into_tar(name, &number.to_string());
        Ok((format!("{name}-{number}"), tar.map_err(Error::internal)))
    }

    pub async fn push(&self, number: u32, to: &Push, by: Role) -> Result<Pushed> {
        let guard = self.context.sandboxes.images().guard_for(by);
        Export::check_destination(to, guard).await?;
        self.whole_image(number).await?.push(to, guard).await
    }

    async fn whole_image(&self, number: u32) -> Result<Export> {
        let release = self.release_record(number).await?;
        let (shelf, built) = (self.shelf(), release.image()?);
        match &built.base {
            Some(base) => {
                let (base_shelf, base) = self.base(base).await?;
                Export::of(&[(&base_shelf, &base), (&shelf, built)])
            }
            None => Export::of(&[(&shelf, built)]),
        }
    }

    /// The platform's image as one layer. It is packed for the first export, and shared by all.
    async fn base(&self, id: &ImageId) -> Result<(Shelf, Built)> {
        let dir = self.context.bases_dir().join(id.as_str());
        let (shelf, record) =
            (self.context.shelf(self.key.id.clone(), dir.clone()), dir.join("image.json"));
        let _one_at_a_time = self.context.packing_a_base.lock().await;
        let known = tokio::fs::read(&record).await.ok();
        if let Some(base) = known.and_then(|json| serde_json::from_slice(&json).ok()) {
            return Ok((shelf, base));
        }
        _ = tokio::fs::remove_dir_all(dir).await;
        let base = self.pack_base(id, &shelf).await?;
        let json = serde_json::to_vec(&base).or_internal("recording a base")?;
        tokio::fs::write(record, json).await.or_internal("recording a base")?;
        Ok((shelf, base))
    }
}

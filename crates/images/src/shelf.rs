//! The images of one app. Their layers are kept here, compressed and named by digest, and the
//! machine unpacks those that are to run.

use std::{
    fs::{self, File},
    io::{self, BufReader, ErrorKind, Read},
    path::PathBuf,
};

use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use sablon_protocol::{Code, Env, Error, Id, ImageId, OrInternal, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tempfile::NamedTempFile;
use tokio::{io::AsyncRead, task::spawn_blocking};
use tokio_util::io::SyncIoBridge;

use crate::{
    Blob, Blobs,
    digest::{Digest, Hashed},
    layer::CHUNK,
    machine,
    manifest::{Descriptor, Image, Layer, parse_env},
};

#[derive(Clone)]
pub struct Shelf {
    pub id: Id,
    pub dir: PathBuf,
    pub machine_socket: PathBuf,
}

/// A tar, compressed with gzip.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoredLayer {
    pub digest: ImageId,
    pub(crate) size: u64,
    /// The digest of the plain tar, and the id of the layer once it is unpacked by itself.
    pub diff_id: ImageId,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Built {
    /// The platform's image that the layers only add to, if they do.
    pub base: Option<ImageId>,
    pub layers: Vec<StoredLayer>,
    /// As OCI has it. With a base, it has only what the layers add.
    pub configuration: Value,
}

impl Built {
    /// The image that a container is made from, and the layers over it. Those of a base are
    /// unpacked apart, so that a release costs only what it changes.
    pub fn stack(&self) -> (ImageId, Vec<ImageId>) {
        match &self.base {
            Some(base) => (base.clone(), self.layers.iter().map(|it| it.diff_id.clone()).collect()),
            None => (Digest::of(self.configuration.to_string().as_bytes()).0, Vec::new()),
        }
    }

    /// A list of its `config`, such as `Cmd`.
    pub fn list(&self, name: &str) -> Vec<String> {
        serde_json::from_value(self.configuration["config"][name].clone()).unwrap_or_default()
    }

    pub fn env(&self) -> Result<Env> {
        parse_env(&self.list("Env"))
    }
}

impl Shelf {
    pub async fn add_layer(
        &self,
        tar: impl AsyncRead + Send + Unpin + 'static,
    ) -> Result<StoredLayer> {
        let mut tar = BufReader::with_capacity(CHUNK, Hashed::new(SyncIoBridge::new(tar)));
        let dir = self.dir.clone();
        let save = move || {
            fs::create_dir_all(&dir)?;
            let file = Hashed::new(NamedTempFile::new_in(&dir)?);
            let mut gzip = GzEncoder::new(file, Compression::fast());
            io::copy(&mut tar, &mut gzip)?;
            let (file, Digest(digest)) = gzip.finish()?.finish();
            file.as_file().sync_all()?;
            let size = file.persist(dir.join(digest.as_str()))?.metadata()?.len();
            File::open(dir)?.sync_all()?;
            Ok(StoredLayer { digest, size, diff_id: tar.into_inner().finish().1.0 })
        };
        spawn_blocking(save).await.map_err(Error::internal)?.map_err(unsaved)
    }

    /// Its plain tar. Reading it blocks.
    pub fn read_layer(&self, layer: &StoredLayer) -> Result<impl Read + use<>> {
        Ok(GzDecoder::new(self.open(&layer.digest)?))
    }

    /// Makes sure that the machine has what [`Built::stack`] names, but for the base.
    pub async fn unpack(&self, built: &Built) -> Result<()> {
        if built.base.is_none() {
            return self.provide(built.stack().0, built.env()?, &built.layers).await;
        }
        for layer in &built.layers {
            self.unpack_layer(layer).await?;
        }
        Ok(())
    }

    pub async fn unpack_layer(&self, layer: &StoredLayer) -> Result<()> {
        self.provide(layer.diff_id.clone(), Env::new(), std::slice::from_ref(layer)).await
    }

    /// Removes the other layers, and the other images that the machine has unpacked.
    pub async fn keep_only(&self, layers: &[StoredLayer], unpacked: Vec<ImageId>) -> Result<()> {
        machine::keep_only(&self.id, unpacked, &self.machine_socket).await?;
        for file in fs::read_dir(&self.dir).into_iter().flatten().flatten() {
            if !layers.iter().any(|layer| file.file_name() == layer.digest.as_str()) {
                tokio::fs::remove_file(file.path()).await.or_internal("removing a layer")?;
            }
        }
        Ok(())
    }

    pub(crate) fn open(&self, digest: &ImageId) -> Result<File> {
        File::open(self.dir.join(digest.as_str())).map_err(|cause| {
            tracing::error!("opening the layer {digest}: {cause}");
            Code::ImageUnavailable.because("A layer of the image is missing. Publish again.")
        })
    }

    async fn provide(&self, id: ImageId, env: Env, layers: &[StoredLayer]) -> Result<()> {
        let layer = |it: &StoredLayer| Layer {
            blob: Descriptor::new(it.digest.clone(), it.size),
            diff_id: Digest(it.diff_id.clone()),
        };
        let layers = layers.iter().map(layer).collect();
        let image = Image { id, env, layers };
        machine::provide(&image, Some(&self.id), self, &self.machine_socket).await
    }
}

impl Blobs for Shelf {
    async fn blob(&self, listed: &Descriptor) -> Result<Blob> {
        let mut file = tokio::fs::File::from_std(self.open(&listed.digest.0)?);
        file.set_max_buf_size(CHUNK);
        Ok(Box::new(file))
    }
}

/// An error of ours, from whatever gave the bytes, stays as it is.
fn unsaved(error: io::Error) -> Error {
    error.downcast().unwrap_or_else(|error| match error.kind() {
        ErrorKind::StorageFull => Code::DiskFull.because("The server has no room for the image."),
        _ => Error::internal(format_args!("saving a layer: {error}")),
    })
}

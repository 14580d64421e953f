//! A built image made whole, to leave as a file or for a registry.

use std::{fs::File, io};

use bytes::Bytes;
use futures::{Stream, StreamExt, stream};
use oci_client::manifest::{
    IMAGE_CONFIG_MEDIA_TYPE, IMAGE_LAYER_GZIP_MEDIA_TYPE, OCI_IMAGE_MEDIA_TYPE,
};
use sablon_egress::Egress;
use sablon_protocol::{
    Result,
    api::{Push, Pushed},
};
use serde_json::{Value, json};
use tokio_util::io::ReaderStream;

use crate::{
    Built, Shelf, digest::Digest, layer::CHUNK, manifest::our_architecture, registry::Registry,
};

const BLOCK: u64 = 512;

pub struct Export {
    manifest: Bytes,
    configuration: Part,
    layers: Vec<Part>,
}

/// A blob. Its file is open, so it stays readable if the shelf is tidied meanwhile.
pub(crate) struct Part {
    pub(crate) digest: Digest,
    pub(crate) size: u64,
    pub(crate) bytes: stream::BoxStream<'static, io::Result<Bytes>>,
}

impl Export {
    /// `parts` are the base, if there is one, and then the image.
    pub fn of(parts: &[(&Shelf, &Built)]) -> Result<Self> {
        let (mut layers, mut diff_ids, mut env) =
            (Vec::new(), Vec::new(), sablon_protocol::Env::new());
        let mut configuration = Value::Null;
        for (shelf, built) in parts {
            for layer in &built.layers {
                layers.push(Part::in_file(
                    Digest(layer.digest.clone()),
                    layer.size,
                    shelf.open(&layer.digest)?,
                ));
                diff_ids.push(Digest(layer.diff_id.clone()).to_string());
            }
            env.extend(built.env()?);
            configuration = built.configuration.clone();
        }
        if parts.len() > 1 {
            let env = env.iter().map(|(name, value)| format!("{name}={value}"));
            configuration["config"]["Env"] = env.collect();
            configuration["rootfs"] = json!({ "type": "layers", "diff_ids": diff_ids });
            configuration["os"] = "linux".into();
            configuration["architecture"] = our_architecture().into();
        }
        let configuration = Part::of(configuration.to_string().into());
        let manifest = json!({
            "schemaVersion": 2,
            "mediaType": OCI_IMAGE_MEDIA_TYPE,
            "config": configuration.listed(IMAGE_CONFIG_MEDIA_TYPE),
            "layers": Value::from_iter(layers.iter().map(|it| it.listed(IMAGE_LAYER_GZIP_MEDIA_TYPE))),
        });
        Ok(Self { manifest: manifest.to_string().into(), configuration, layers })
    }

    /// An OCI layout, with the `manifest.json` that `docker load` needs before Docker 25.
    pub fn into_tar(self, name: &str, tag: &str) -> impl Stream<Item = io::Result<Bytes>> + use<> {
        let (manifest, tagged) = (Part::of(self.manifest), format!("{name}:{tag}"));
        let mut listed = manifest.listed(OCI_IMAGE_MEDIA_TYPE);
        listed["annotations"] = json!({
            "io.containerd.image.name": format!("docker.io/library/{tagged}"),
            "org.opencontainers.image.ref.name": tag,
        });
        let layers: Vec<_> = self.layers.iter().map(Part::path).collect();
        let for_docker = json!([{ "Config": self.configuration.path(), "RepoTags": [tagged], "Layers": layers }]);
        let documents = [
            ("oci-layout", json!({ "imageLayoutVersion": "1.0.0" })),
            ("index.json", json!({ "schemaVersion": 2, "manifests": [listed] })),
            ("manifest.json", for_docker),
        ];
        let documents =
            documents.map(|(path, it)| (path.to_owned(), Part::of(it.to_string().into())));
        let blobs = [manifest, self.configuration].into_iter().chain(self.layers);
        let entries = documents.into_iter().chain(blobs.map(|part| (part.path(), part)));
        stream::iter(entries)
            .flat_map(|(path, part)| part.into_entry(&path))
            .chain(zeros(2 * BLOCK))
    }

    /// So that a mistake is refused before an image is packed for nothing.
    pub async fn check_destination(to: &Push, guard: Option<&Egress>) -> Result<()> {
        Registry::for_pushing(&to.reference, guard).await.map(drop)
    }

    pub async fn push(self, to: &Push, guard: Option<&Egress>) -> Result<Pushed> {
        let digest = Digest::of(&self.manifest).to_string();
        let blobs = self.layers.into_iter().chain([self.configuration]).collect();
        let reference = Registry::for_pushing(&to.reference, guard)
            .await?
            .push(to, blobs, self.manifest)
            .await?;
        Ok(Pushed { reference, digest })
    }
}

impl Part {
    fn of(bytes: Bytes) -> Self {
        let (digest, size) = (Digest::of(&bytes), bytes.len() as u64);
        Self { digest, size, bytes: stream::iter([Ok(bytes)]).boxed() }
    }

    fn in_file(digest: Digest, size: u64, file: File) -> Self {
        let bytes = ReaderStream::with_capacity(tokio::fs::File::from_std(file), CHUNK);
        Self { digest, size, bytes: bytes.boxed() }
    }

    fn path(&self) -> String {
        format!("blobs/sha256/{}", self.digest.0)
    }

    fn listed(&self, media_type: &str) -> Value {
        json!({ "mediaType": media_type, "digest": self.digest.to_string(), "size": self.size })
    }

    fn into_entry(self, path: &str) -> impl Stream<Item = io::Result<Bytes>> + use<> {
        let mut header = tar::Header::new_gnu();
        header.set_size(self.size);
        header.set_mode(0o644);
        let header = header.set_path(path).map(|()| {
            header.set_cksum();
            Bytes::copy_from_slice(header.as_bytes())
        });
        stream::iter([header])
            .chain(self.bytes)
            .chain(zeros(self.size.next_multiple_of(BLOCK) - self.size))
    }
}

fn zeros(count: u64) -> impl Stream<Item = io::Result<Bytes>> {
    stream::iter([Ok(vec![0; count as usize].into())])
}

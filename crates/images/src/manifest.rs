//! Follows an index to this machine's manifest, and that to the image's configuration and layers.

use std::env::consts::ARCH;

use bytes::Bytes;
use sablon_protocol::{Env, ImageId, Result};
use serde::{Deserialize, de::DeserializeOwned};
use tokio::io::AsyncReadExt;

use crate::{Blob, Source, digest::Digest, unusable};

const MAX_DOCUMENT: u64 = 4 << 20;
const MAX_NESTED_INDEXES: usize = 4;
const MAX_LAYERS: usize = 256;

pub(crate) struct Image {
    pub(crate) id: ImageId,
    pub(crate) env: Env,
    pub(crate) layers: Vec<Layer>,
}

#[derive(Clone)]
pub(crate) struct Layer {
    pub(crate) blob: Descriptor,
    /// The digest of the plain tar. This, and not the blob's, is what the image's id vouches for.
    pub(crate) diff_id: Digest,
}

#[derive(Clone, Deserialize)]
pub(crate) struct Descriptor {
    pub(crate) digest: Digest,
    pub(crate) size: u64,
    platform: Option<Platform>,
}

impl Descriptor {
    pub(crate) fn new(digest: ImageId, size: u64) -> Self {
        Self { digest: Digest(digest), size, platform: None }
    }
}

#[derive(Clone, Deserialize)]
struct Platform {
    os: String,
    architecture: String,
}

/// An index has `manifests`; a manifest has the others.
#[derive(Deserialize)]
struct IndexOrManifest {
    manifests: Option<Vec<Descriptor>>,
    config: Option<Descriptor>,
    layers: Option<Vec<Descriptor>>,
}

#[derive(Deserialize)]
struct Configuration {
    #[serde(flatten)]
    platform: Platform,
    config: Option<Defaults>,
    rootfs: RootFs,
}

#[derive(Deserialize)]
struct Defaults {
    #[serde(rename = "Env")]
    env: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct RootFs {
    diff_ids: Vec<Digest>,
}

impl Image {
    pub(crate) async fn find(source: &impl Source) -> Result<Self> {
        let (config, blobs) = find_manifest(source).await?;
        let document = read_document(source.blob(&config).await?).await?;
        config.digest.check(&document)?;
        let Configuration { platform, config: defaults, rootfs } =
            parse(&document, "configuration")?;

        if !platform.is_ours() {
            let (theirs, ours) = (platform.architecture, our_architecture());
            let theirs = format!("{}/{theirs}", platform.os);
            return Err(unusable(format_args!("it is for {theirs:.40}, and not for linux/{ours}")));
        }
        if blobs.len() != rootfs.diff_ids.len() {
            return Err(unusable("its manifest and its configuration list different layers"));
        }
        if !(1..=MAX_LAYERS).contains(&blobs.len()) {
            return Err(unusable(format_args!("it must have from 1 to {MAX_LAYERS} layers")));
        }
        let layers = blobs.into_iter().zip(rootfs.diff_ids);
        Ok(Self {
            id: config.digest.0,
            env: parse_env(&defaults.and_then(|defaults| defaults.env).unwrap_or_default())?,
            layers: layers.map(|(blob, diff_id)| Layer { blob, diff_id }).collect(),
        })
    }
}

/// The descriptors of the configuration and of the layers.
async fn find_manifest(source: &impl Source) -> Result<(Descriptor, Vec<Descriptor>)> {
    let mut document = source.root().await?;
    for _ in 0..=MAX_NESTED_INDEXES {
        let IndexOrManifest { manifests, config, layers } = parse(&document, "manifest")?;
        let Some(manifests) = manifests else {
            return config.zip(layers).ok_or_else(|| unusable("its manifest is not an image's"));
        };
        let chosen = choose(&manifests)?;
        document = source.manifest(chosen).await?;
        chosen.digest.check(&document)?;
    }
    Err(unusable("its indexes are nested too deeply"))
}

fn choose(manifests: &[Descriptor]) -> Result<&Descriptor> {
    let is_ours = |listed: &&Descriptor| listed.platform.as_ref().is_some_and(Platform::is_ours);
    if let Some(ours) = manifests.iter().find(is_ours) {
        return Ok(ours);
    }
    // A layout's index seldom names platforms, and lists an image once for each of its tags.
    let mut unlabelled = manifests.iter().filter(|listed| listed.platform.is_none());
    match unlabelled.next() {
        Some(first) if unlabelled.all(|other| other.digest == first.digest) => Ok(first),
        Some(_) => Err(unusable("its index lists several images, where one is needed")),
        None => Err(unusable(format_args!("it has no variant for linux/{}", our_architecture()))),
    }
}

impl Platform {
    fn is_ours(&self) -> bool {
        self.os == "linux" && self.architecture == our_architecture()
    }
}

pub(crate) fn our_architecture() -> &'static str {
    match ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        other => other,
    }
}

pub(crate) fn parse_env(variables: &[String]) -> Result<Env> {
    let parse = |variable: &String| match variable.split_once('=') {
        Some((name, value)) if !name.is_empty() && !variable.contains('\0') => {
            Ok((name.to_owned(), value.to_owned()))
        }
        _ => Err(unusable("its environment holds something other than NAME=VALUE")),
    };
    variables.iter().map(parse).collect()
}

pub(crate) async fn read_document(blob: Blob) -> Result<Bytes> {
    let mut document = Vec::new();
    blob.take(MAX_DOCUMENT + 1).read_to_end(&mut document).await.map_err(unusable)?;
    if document.len() as u64 > MAX_DOCUMENT {
        return Err(unusable("its manifest or configuration is too long"));
    }
    Ok(document.into())
}

fn parse<T: DeserializeOwned>(document: &[u8], what: &str) -> Result<T> {
    serde_json::from_slice(document).map_err(|error| {
        unusable(format_args!("its {what} is malformed ({:.200})", error.to_string()))
    })
}

//! Fetches OCI images and hands their layers to the machine, checked and decompressed.
//! Runs in the server, so that root neither reaches the network nor parses what comes from it.
//! It also keeps the images that publishing builds, and exports and pushes them.

mod digest;
mod export;
#[cfg(debug_assertions)]
pub mod fuzzing;
mod layer;
mod layout;
mod machine;
mod manifest;
mod registry;
mod shelf;

use std::path::Path;

use bytes::Bytes;
use sablon_egress::Egress;
use sablon_protocol::{Code, Error, ImageId, Result};
use tokio::io::AsyncRead;

pub use crate::{
    export::Export,
    registry::is_on_loopback,
    shelf::{Built, Shelf, StoredLayer},
};
use crate::{
    layout::Layout,
    manifest::{Descriptor, Image},
    registry::Registry,
};

/// Makes sure that the machine has the image that a reference such as `node:24` names at present.
pub async fn pull(
    reference: &str,
    guard: Option<&Egress>,
    machine_socket: &Path,
) -> Result<ImageId> {
    transfer(&Registry::new(reference, guard).await?, machine_socket).await
}

/// Makes sure that the machine has the image in a tar of an OCI layout.
pub async fn load_layout(
    tar: impl AsyncRead + Send + Unpin + 'static,
    scratch_dir: &Path,
    machine_socket: &Path,
) -> Result<ImageId> {
    transfer(&Layout::receive(tar, scratch_dir).await?, machine_socket).await
}

async fn transfer(source: &impl Source, machine_socket: &Path) -> Result<ImageId> {
    let image = Image::find(source).await?;
    machine::provide(&image, None, source, machine_socket).await?;
    Ok(image.id)
}

/// Where an image's parts come from. None of them is trusted.
trait Source: Blobs {
    /// The index or manifest to begin at.
    fn root(&self) -> impl Future<Output = Result<Bytes>> + Send;

    /// An index or manifest that an index lists.
    fn manifest(&self, listed: &Descriptor) -> impl Future<Output = Result<Bytes>> + Send;
}

trait Blobs: Sync {
    /// A configuration or a layer. One is read at a time.
    fn blob(&self, listed: &Descriptor) -> impl Future<Output = Result<Blob>> + Send;
}

type Blob = Box<dyn AsyncRead + Send + Unpin>;

fn unusable(why: impl std::fmt::Display) -> Error {
    Code::ImageUnavailable.because(format!("The image cannot be used: {why}."))
}

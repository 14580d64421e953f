//! The requests about images that the machine answers.

use std::{io, path::Path};

use sablon_protocol::{
    Code, Error, Id, ImageId, Result,
    machine::Request,
    wire::{Connection, Writer},
};
use tokio::net::UnixStream;

use crate::{
    Blobs,
    layer::{self, Part},
    manifest::Image,
};

/// Unpacks the image on that shelf, or else in the shared cache, unless it is there.
pub(crate) async fn provide(
    image: &Image,
    shelf: Option<&Id>,
    source: &impl Blobs,
    socket: &Path,
) -> Result<()> {
    let has = Request::HasImage { image: image.id.clone(), shelf: shelf.cloned() };
    if ask(socket, &has).await?.reader.message::<Result<bool>>().await.map_err(unreachable)?? {
        return Ok(());
    }
    let request = Request::ImportImage {
        image: image.id.clone(),
        shelf: shelf.cloned(),
        env: image.env.clone(),
        layers: image.layers.len(),
    };
    let Connection { mut reader, mut writer } = ask(socket, &request).await?;
    // The machine answers early if it refuses. If we fail first, hanging up makes it keep nothing.
    tokio::select! {
        reply = reader.message() => reply.map_err(unreachable)?,
        Err(Failure::Source(error)) = send_layers(image, source, &mut writer) => Err(error),
    }
}

pub(crate) async fn keep_only(shelf: &Id, images: Vec<ImageId>, socket: &Path) -> Result<()> {
    let mut machine = ask(socket, &Request::KeepOnShelf { shelf: shelf.clone(), images }).await?;
    machine.reader.message().await.map_err(unreachable)?
}

enum Failure {
    Source(Error),
    /// Its reply says why.
    MachineHungUp,
}

async fn send_layers(image: &Image, source: &impl Blobs, to: &mut Writer) -> Result<(), Failure> {
    for layer in &image.layers {
        let blob = source.blob(&layer.blob).await.map_err(Failure::Source)?;
        let mut parts = layer::decompress(layer.clone(), blob);
        loop {
            let part = parts.recv().await;
            let part =
                part.unwrap_or_else(|| Err(Error::internal("decompressing a layer panicked")));
            match part.map_err(Failure::Source)? {
                Part::Chunk(chunk) => to.data(&chunk).await.map_err(|_| Failure::MachineHungUp)?,
                Part::Verified => break,
            }
        }
        to.end_body().await.map_err(|_| Failure::MachineHungUp)?;
    }
    Ok(())
}

async fn ask(socket: &Path, request: &Request) -> Result<Connection> {
    let mut machine = Connection::new(UnixStream::connect(socket).await.map_err(unreachable)?);
    machine.writer.message(request).await.map_err(unreachable)?;
    Ok(machine)
}

fn unreachable(cause: io::Error) -> Error {
    tracing::error!("handing an image to the machine: {cause}");
    Code::MachineUnavailable.because("The machine did not answer. The server's log has the cause.")
}

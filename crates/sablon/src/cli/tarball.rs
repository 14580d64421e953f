//! Local folders as streams of tar.

use std::{io, path::PathBuf};

use bytes::Bytes;
use futures::{Stream, StreamExt, TryStreamExt, stream};
use tokio::io::{AsyncWrite, BufReader, BufWriter, duplex};
use tokio_util::io::{ReaderStream, SyncIoBridge};

use super::relay::CHUNK;

/// What the folder holds, with links kept as links. The stream fails if any of it is unreadable.
pub(super) fn pack(folder: PathBuf) -> impl Stream<Item = io::Result<Bytes>> {
    let (writer, reader) = duplex(CHUNK);
    let packing = tokio::task::spawn_blocking(move || {
        let mut tar = tar::Builder::new(SyncIoBridge::new(BufWriter::with_capacity(CHUNK, writer)));
        tar.follow_symlinks(false);
        // BusyBox cannot read sparse entries.
        tar.sparse(false);
        tar.append_dir_all(".", folder)?;
        tar.into_inner()?.shutdown()
    });
    let outcome = stream::once(async { packing.await? }).try_filter_map(async |()| Ok(None));
    ReaderStream::with_capacity(reader, CHUNK).chain(outcome)
}

/// Unpacks what is written, and the future tells how that went. The tar may be hostile: no entry
/// is written outside the folder, by its name or through a link, and none keeps an owner or setuid.
pub(super) fn unpack(
    folder: PathBuf,
) -> (impl AsyncWrite + Unpin, impl Future<Output = io::Result<()>>) {
    let (writer, reader) = duplex(CHUNK);
    let unpacking = tokio::task::spawn_blocking(move || {
        let mut tar = tar::Archive::new(SyncIoBridge::new(BufReader::with_capacity(CHUNK, reader)));
        tar.set_mask(0o022);
        tar.unpack(folder)?;
        // Padding follows the last entry.
        io::copy(&mut tar.into_inner(), &mut io::sink()).map(drop)
    });
    (writer, async { unpacking.await? })
}

//! Streams a file to the caller.

use std::{
    fs::{self, File},
    io::{self, Read, Take},
    os::unix::fs::OpenOptionsExt,
    path::Path,
};

use sablon_protocol::{Result, api::Entry, wire::Writer};

use super::{CHUNK, entry, paths};
use crate::{errors::Explain, requests::reply, threads::on_thread};

pub(crate) async fn read(path: String, writer: &mut Writer) -> Result<()> {
    let (entry, (mut rest, mut chunk)) = on_thread(move || {
        let opened = open(&paths::target(&path)?);
        opened
            .and_then(|(entry, file)| Ok((entry, read_chunk(file)?)))
            .cannot(format_args!("read {path:?}"))
    })
    .await?;
    reply(writer, entry).await?;
    while rest.limit() > 0 {
        let next = on_thread(move || read_chunk(rest).cannot("read the file"));
        let (next, sent) = tokio::join!(next, writer.data(&chunk));
        sent.cannot("send the file")?;
        (rest, chunk) = next?;
    }
    writer.data(&chunk).await.cannot("send the file")?;
    writer.end_body().await.cannot("send the file")
}

/// Reading stops at the size in the entry, even if the file grows.
fn open(path: &Path) -> io::Result<(Entry, Take<File>)> {
    let file = open_regular(path)?;
    let entry = entry(path, &file.metadata()?);
    let rest = file.take(entry.size);
    Ok((entry, rest))
}

pub(super) fn open_regular(path: &Path) -> io::Result<File> {
    // Merely opening a FIFO would release a writer that waits on it.
    require_file(&fs::metadata(path)?)?;
    File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path)
}

pub(super) fn require_file(metadata: &fs::Metadata) -> io::Result<()> {
    if metadata.is_file() {
        return Ok(());
    }
    let fault = if metadata.is_dir() { "it is a folder" } else { "it is not a regular file" };
    Err(io::Error::new(io::ErrorKind::InvalidInput, fault))
}

/// A file that shrinks meanwhile is an error, never a short body.
fn read_chunk(mut rest: Take<File>) -> io::Result<(Take<File>, Vec<u8>)> {
    let mut chunk = vec![0; rest.limit().min(CHUNK as u64) as usize];
    rest.read_exact(&mut chunk)?;
    Ok((rest, chunk))
}

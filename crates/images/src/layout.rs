//! An uploaded tar of an OCI layout. Its files come in any order, so it waits in a nameless file,
//! where they are read in place.

use std::{
    collections::HashMap,
    fs::File,
    io::{self, ErrorKind, Seek, SeekFrom},
    path::Path,
};

use bytes::Bytes;
use sablon_protocol::{Code, Error, OrInternal, Result};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};

use crate::{
    Blob, Blobs, Source,
    manifest::{Descriptor, read_document},
    unusable,
};

const MAX_BYTES: u64 = 32 << 30;
const MAX_FILES: usize = 10_000;
const INDEX: &str = "index.json";

pub(crate) struct Layout {
    tar: File,
    files: HashMap<String, Extent>,
}

struct Extent {
    offset: u64,
    size: u64,
}

impl Layout {
    pub(crate) async fn receive(
        upload: impl AsyncRead + Unpin,
        scratch_dir: &Path,
    ) -> Result<Self> {
        let tar = spool(upload, scratch_dir).await?;
        let indexing = tokio::task::spawn_blocking(|| Self::index(tar));
        match indexing.await.or_internal("reading a layout")? {
            Ok(layout) if layout.files.contains_key(INDEX) => Ok(layout),
            _ => Err(Code::InvalidRequest.because(
                "This is not a plain tar of an OCI layout, with index.json at its top. \
                 `skopeo copy IMAGE oci-archive:FILE` makes one.",
            )),
        }
    }

    fn index(mut tar: File) -> io::Result<Self> {
        tar.rewind()?;
        let mut files = HashMap::new();
        // Raw entries keep long names out of memory. A layout's own names are all short.
        for entry in tar::Archive::new(&tar).entries_with_seek()?.raw(true).take(MAX_FILES) {
            let entry = entry?;
            if entry.header().entry_type().is_file() {
                let name = entry.path()?.to_string_lossy().trim_start_matches("./").to_owned();
                files
                    .insert(name, Extent { offset: entry.raw_file_position(), size: entry.size() });
            }
        }
        Ok(Self { tar, files })
    }

    fn open(&self, name: &str) -> Result<Blob> {
        let missing = || unusable(format_args!("its layout lacks {name}"));
        let extent = self.files.get(name).ok_or_else(missing)?;
        let mut tar = self.tar.try_clone().or_internal("reading a layout")?;
        tar.seek(SeekFrom::Start(extent.offset)).or_internal("reading a layout")?;
        Ok(Box::new(tokio::fs::File::from_std(tar).take(extent.size)))
    }
}

impl Source for Layout {
    async fn root(&self) -> Result<Bytes> {
        read_document(self.open(INDEX)?).await
    }

    async fn manifest(&self, listed: &Descriptor) -> Result<Bytes> {
        read_document(self.blob(listed).await?).await
    }
}

impl Blobs for Layout {
    async fn blob(&self, listed: &Descriptor) -> Result<Blob> {
        self.open(&format!("blobs/sha256/{}", listed.digest.0))
    }
}

async fn spool(upload: impl AsyncRead + Unpin, scratch_dir: &Path) -> Result<File> {
    let mut file = tokio::fs::File::from_std(tempfile::tempfile_in(scratch_dir).map_err(unsaved)?);
    let mut upload = upload.take(MAX_BYTES + 1);
    let mut chunk = Vec::with_capacity(256 << 10);
    let cut_short = |error| Code::InvalidRequest.because(format!("The upload failed: {error}."));
    while upload.read_buf(&mut chunk).await.map_err(cut_short)? > 0 {
        file.write_all(&chunk).await.map_err(unsaved)?;
        chunk.clear();
    }
    if upload.limit() == 0 {
        return Err(Code::TooLarge.because(format!("A layout may hold {} GiB.", MAX_BYTES >> 30)));
    }
    file.flush().await.map_err(unsaved)?;
    Ok(file.into_std().await)
}

fn unsaved(error: io::Error) -> Error {
    match error.kind() {
        ErrorKind::StorageFull => Code::DiskFull.because("The server has no room for the upload."),
        _ => Error::internal(format_args!("saving an uploaded layout: {error}")),
    }
}

//! The code that is published: a zip that our worker has just written, seen from the app's folder.

use std::{
    collections::BTreeSet,
    fs::File,
    io::{BufReader, Read},
    path::Path,
    pin::pin,
};

use bytes::Bytes;
use futures::{Stream, TryStreamExt};
use parking_lot::Mutex;
use sablon_protocol::{Code, OrInternal, Result};
use tempfile::NamedTempFile;
use tokio::io::AsyncWriteExt;
use zip::ZipArchive;

/// Of a file that is read to recognise an app. Lock files are the longest.
const MAX_READ: u64 = 32 << 20;

/// Every method blocks.
pub(crate) struct Source {
    zip: Mutex<ZipArchive<BufReader<File>>>,
    pub(crate) prefix: String,
    /// Of every file, relative to the folder.
    pub(crate) paths: BTreeSet<String>,
}

impl Source {
    pub(crate) fn open(zip: &NamedTempFile, folder: Option<&str>) -> Result<Self> {
        let file = BufReader::new(zip.reopen().or_internal("reading the code")?);
        let zip = ZipArchive::new(file).or_internal("reading the code")?;
        let prefix = folder.map(|folder| format!("{folder}/")).unwrap_or_default();
        let names = zip.file_names().flatten().filter(|name| !name.ends_with('/'));
        let paths = names.filter_map(|name| Some(name.strip_prefix(&prefix)?.to_owned())).collect();
        Ok(Self { zip: zip.into(), prefix, paths })
    }

    pub(crate) fn has(&self, path: &str) -> bool {
        self.paths.contains(path)
    }

    pub(crate) fn first_of<'a>(&self, paths: &[&'a str]) -> Option<&'a str> {
        paths.iter().copied().find(|path| self.has(path))
    }

    pub(crate) fn with_file<T>(
        &self,
        path: &str,
        read: impl FnOnce(&mut dyn Read) -> T,
    ) -> Option<T> {
        Some(read(&mut self.zip.lock().by_name(&format!("{}{path}", self.prefix)).ok()?))
    }

    /// A file that is missing reads as empty.
    pub(crate) fn bytes(&self, path: &str) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.with_file(path, |file| file.take(MAX_READ).read_to_end(&mut bytes));
        bytes
    }

    pub(crate) fn text(&self, path: &str) -> String {
        String::from_utf8_lossy(&self.bytes(path)).trim_start_matches('\u{feff}').to_owned()
    }

    pub(crate) fn json(&self, path: &str) -> serde_json::Value {
        self.text(path).parse().unwrap_or_default()
    }
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub(crate) async fn spool(
    bytes: impl Stream<Item = Result<Bytes>>,
    dir: &Path,
) -> Result<NamedTempFile> {
    let unsaved = |error: std::io::Error| match error.kind() {
        std::io::ErrorKind::StorageFull => {
            Code::DiskFull.because("The server has no room for the files.")
        }
        _ => sablon_protocol::Error::internal(format_args!("saving a zip: {error}")),
    };
    let (mut bytes, kept) = (pin!(bytes), NamedTempFile::new_in(dir).map_err(unsaved)?);
    let mut file = tokio::fs::File::from_std(kept.reopen().map_err(unsaved)?);
    while let Some(chunk) = bytes.try_next().await? {
        file.write_all(&chunk).await.map_err(unsaved)?;
    }
    file.flush().await.map_err(unsaved).map(|()| kept)
}

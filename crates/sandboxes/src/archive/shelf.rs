//! Where archives are kept: `SANDBOX/ARCHIVE.zip` in an object store. None is ever overwritten.

use std::{
    fs::{self, File},
    io,
    os::unix::fs::MetadataExt,
    path::PathBuf,
    sync::Arc,
};

use bytes::Bytes;
use futures::{Stream, StreamExt, TryStreamExt};
use object_store::{
    GetResultPayload, ObjectStore, ObjectStoreExt, WriteMultipart, local::LocalFileSystem,
    path::Path,
};
use sablon_protocol::{Code, Error, Id, OrInternal, Result};

/// What an upload holds in memory is this many parts of 5 MB.
const PARTS_IN_FLIGHT: usize = 4;

#[derive(Clone)]
pub(crate) struct Shelf {
    objects: Arc<dyn ObjectStore>,
    folder: PathBuf,
    /// What is written here takes room from the volumes.
    pub(crate) shares_their_disk: bool,
}

/// An object that exists only once it is finished.
pub(crate) struct Upload(WriteMultipart);

impl Shelf {
    pub(crate) fn in_folder(
        folder: PathBuf,
        on_the_volumes_disk: &std::path::Path,
    ) -> Result<Self> {
        let objects =
            LocalFileSystem::new_with_prefix(&folder).or_internal("opening the archives")?;
        let disk = |path| fs::metadata(path).map(|it| it.dev()).ok();
        let shares_their_disk = disk(&*folder) == disk(on_the_volumes_disk);
        Ok(Self { objects: Arc::new(objects.with_fsync(true)), folder, shares_their_disk })
    }

    pub(crate) async fn upload(&self, sandbox: &Id, archive: &Id) -> Result<Upload> {
        let upload = self.objects.put_multipart(&key(sandbox, archive)).await;
        Ok(Upload(WriteMultipart::new(upload.map_err(unwritable)?)))
    }

    pub(crate) async fn open(&self, sandbox: &Id, archive: &Id) -> Result<File> {
        match self.objects.get(&key(sandbox, archive)).await.map_err(unreadable)?.payload {
            GetResultPayload::File(file, _) => Ok(file),
            GetResultPayload::Stream(_) => Err(Error::internal("an archive is not a local file")),
        }
    }

    pub(crate) async fn stream(
        &self,
        sandbox: &Id,
        archive: &Id,
    ) -> Result<impl Stream<Item = Result<Bytes>> + use<>> {
        let object = self.objects.get(&key(sandbox, archive)).await.map_err(unreadable)?;
        Ok(object.into_stream().map_err(unreadable))
    }

    pub(crate) async fn discard(&self, sandbox: &Id, archive: &Id) {
        // One that stays goes with the next that is recorded.
        _ = self.objects.delete(&key(sandbox, archive)).await;
    }

    /// Removes every archive of the sandbox but one, or all of them.
    pub(crate) async fn keep_only(&self, sandbox: &Id, archive: Option<&Id>) -> Result<()> {
        let kept = archive.map(|archive| key(sandbox, archive));
        let all =
            self.objects.list(Some(&sandbox.as_str().into())).map_ok(|object| object.location);
        let others = all.try_filter(move |key| std::future::ready(Some(key) != kept.as_ref()));
        let removed = self.objects.delete_stream(others.boxed()).try_collect::<Vec<_>>().await;
        removed.or_internal("removing archives")?;
        self.sweep(sandbox).or_internal("removing unfinished archives")
    }

    /// A crash leaves an upload's `NAME#NUMBER` behind, which the object store does not list.
    fn sweep(&self, sandbox: &Id) -> io::Result<()> {
        let folder = self.folder.join(sandbox.as_str());
        for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
            if entry.file_name().as_encoded_bytes().contains(&b'#') {
                fs::remove_file(entry.path())?;
            }
        }
        // Only an empty one goes.
        _ = fs::remove_dir(folder);
        Ok(())
    }
}

impl Upload {
    pub(crate) async fn write(&mut self, bytes: Bytes) -> Result<()> {
        self.0.wait_for_capacity(PARTS_IN_FLIGHT).await.map_err(unwritable)?;
        self.0.put(bytes);
        Ok(())
    }

    /// Returns once it is on disk.
    pub(crate) async fn finish(self) -> Result<()> {
        self.0.finish().await.map(drop).map_err(unwritable)
    }
}

fn key(sandbox: &Id, archive: &Id) -> Path {
    format!("{sandbox}/{archive}.zip").into()
}

fn unwritable(cause: object_store::Error) -> Error {
    tracing::error!("cannot write an archive: {cause}");
    let causes = std::iter::successors(Some(&cause as &dyn std::error::Error), |it| it.source());
    let mut kinds = causes.filter_map(|it| Some(it.downcast_ref::<io::Error>()?.kind()));
    match kinds.any(|kind| kind == io::ErrorKind::StorageFull) {
        true => Code::DiskFull.because("The disk that holds the archives is full."),
        false => Code::MachineUnavailable.because("The archive could not be stored."),
    }
}

fn unreadable(cause: object_store::Error) -> Error {
    tracing::error!("cannot read an archive: {cause}");
    Code::RestoreFailed.because(match cause {
        object_store::Error::NotFound { .. } => "The archive is missing.",
        _ => "The archive cannot be opened.",
    })
}

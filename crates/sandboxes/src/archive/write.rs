//! Writing an archive, and removing what it replaces.

use rustix::fs::{Advice, fadvise};
use sablon_protocol::{
    Code, Error, Id, Result,
    api::{Archive, Operation},
    archive::{Contents, Progress, Unpacked},
    machine::{Files, Request},
    step,
};
use sablon_store::SandboxRecord;
use serde::de::DeserializeOwned;

use super::Shelf;
use crate::{
    Context, Sandbox,
    transitions::ask_machine,
    worker::{Word, Worker},
};

/// An archive that is on disk and has been read back.
pub(crate) struct Written {
    zip: Shelved,
    contents: Contents,
    /// The paths that it was told to keep.
    keep: Vec<String>,
}

/// Until it is kept, dropping it discards it.
pub(super) struct Shelved {
    shelf: Shelf,
    sandbox: Id,
    id: Id,
    bytes: u64,
    pub(super) is_kept: bool,
}

/// Nothing, for a sandbox whose files are not on a volume.
pub(crate) async fn write(sandbox: &Sandbox) -> Result<Option<Written>> {
    if sandbox.record().storage.files != Files::Volume {
        return Ok(None);
    }
    sandbox.advance(Operation::Archiving, Progress::default());
    let _turn = sandbox.context.archivers.acquire().await;
    let keep = sandbox.record().spec.keep.clone();
    let report = |progress| sandbox.advance(Operation::Archiving, progress);
    let worker = Worker::packing(sandbox).await?;
    let (zip, Unpacked { contents, .. }) =
        shelve(&sandbox.context, &sandbox.id, worker, report).await?;
    Ok(Some(Written { zip, contents, keep }))
}

/// Stores the zip that a worker sends and reads it back. What the worker then says comes with it.
pub(super) async fn shelve<T: DeserializeOwned>(
    context: &Context,
    sandbox: &Id,
    mut worker: Worker,
    report: impl Fn(Progress),
) -> Result<(Shelved, T)> {
    let (shelf, sandbox) = (context.shelf.clone(), sandbox.clone());
    let mut zip = Shelved { shelf, sandbox, id: Id::random(), bytes: 0, is_kept: false };
    // Files that are refused leave not even a folder.
    let mut first = worker.data().await?.map(Word::Data);
    let mut upload = zip.shelf.upload(&zip.sandbox, &zip.id).await?;
    step("archive-begun")?;
    let done = loop {
        let word = match first.take() {
            Some(first) => first,
            None => worker.next().await?,
        };
        match word {
            Word::Data(data) => {
                if zip.shelf.shares_their_disk {
                    context.places.require_disk()?;
                }
                zip.bytes += data.len() as u64;
                upload.write(data).await?;
            }
            Word::Progress(progress) => report(progress),
            Word::Done(done) => break done,
        }
    };
    step("archive-written")?;
    upload.finish().await?;
    step("archive-synced")?;
    zip.read_back().await.map_err(|error| {
        tracing::error!(sandbox = %zip.sandbox, "an archive did not read back: {error}");
        Code::MachineUnavailable.because("The archive did not read back as it was written.")
    })?;
    step("archive-read-back")?;
    Ok((zip, done))
}

pub(crate) async fn clear(sandbox: &Sandbox) -> Result<()> {
    let (shelf, record) = (&sandbox.context.shelf, sandbox.record());
    let Some(archive) = record.current_archive() else {
        return Ok(());
    };
    step("archive-recorded")?;
    // After a crash, the archive may have been read back long ago.
    shelf.open(&sandbox.id, &archive.id).await?;
    ask_machine(sandbox, Request::Erase { sandbox: sandbox.id.clone() }).await?;
    step("archive-volume-erased")?;
    shelf.keep_only(&sandbox.id, Some(&archive.id)).await
}

impl Written {
    /// The zip stays from here on: a write to the database that fails may still have happened.
    pub(crate) fn keep_in(mut self, record: &mut SandboxRecord) -> Result<()> {
        if self.keep != record.spec.keep {
            return Err(Code::Interrupted.because("The paths to keep changed as it was written."));
        }
        self.zip.is_kept = true;
        sablon_metrics::count_archive(self.zip.bytes);
        let storage = &mut record.storage;
        // An install that never finished knows of packages that this archive has not seen.
        storage.installs_due.truncate(1);
        storage.installs_due.extend(self.contents.install.clone());
        storage.installs_due.dedup();
        (storage.files, storage.archive) = (Files::Archive, Some(self.zip.holding(self.contents)));
        Ok(())
    }
}

impl Shelved {
    pub(super) fn holding(&self, contents: Contents) -> Archive {
        let (id, created_at) = (self.id.clone(), sablon_store::now());
        Archive { id, created_at, zip_bytes: self.bytes, contents, lost: vec![] }
    }

    async fn read_back(&self) -> Result<()> {
        let zip = self.shelf.open(&self.sandbox, &self.id).await?;
        let verify = move || {
            // From the disk, and not from what the kernel remembers of writing it.
            _ = fadvise(&zip, 0, None, Advice::DontNeed);
            sablon_workspace::verify(&zip, &|_| {})
        };
        tokio::task::spawn_blocking(verify).await.map_err(Error::internal)?
    }
}

impl Drop for Shelved {
    fn drop(&mut self) {
        if !self.is_kept {
            let (shelf, sandbox, id) = (self.shelf.clone(), self.sandbox.clone(), self.id.clone());
            tokio::spawn(async move { shelf.discard(&sandbox, &id).await });
        }
    }
}

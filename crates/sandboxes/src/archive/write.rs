//! Writing an archive, and removing what it replaces.

use rustix::fs::{Advice, fadvise};
use sablon_protocol::{
    Code, Error, Id, Result,
    api::{Archive, Operation},
    archive::{Progress, Unpacked},
    machine::{Files, Request},
    step,
};
use sablon_store::SandboxRecord;

use crate::{
    Sandbox,
    transitions::ask_machine,
    worker::{Word, Worker},
};

/// An archive that is on disk and has been read back. Until it is kept, dropping it discards it.
pub(crate) struct Written {
    archive: Archive,
    /// The paths that it was told to keep.
    keep: Vec<String>,
    unless_kept: Discard,
}

struct Discard(Option<(Sandbox, Id)>);

/// Nothing, for a sandbox whose files are not on a volume.
pub(crate) async fn write(sandbox: &Sandbox) -> Result<Option<Written>> {
    if sandbox.record().storage.files != Files::Volume {
        return Ok(None);
    }
    sandbox.advance(Operation::Archiving, Progress::default());
    let _turn = sandbox.context.archivers.acquire().await;
    let (shelf, id) = (&sandbox.context.shelf, Id::random());
    let unless_kept = Discard(Some((sandbox.clone(), id.clone())));
    let keep = sandbox.record().spec.keep.clone();
    let mut worker = Worker::packing(sandbox).await?;
    let (mut upload, mut zip_bytes) = (shelf.upload(&sandbox.id, &id).await?, 0);
    step("archive-begun")?;
    let contents = loop {
        match worker.next().await? {
            Word::Data(data) => {
                if shelf.shares_their_disk {
                    sandbox.context.places.require_disk()?;
                }
                zip_bytes += data.len() as u64;
                upload.write(data).await?;
            }
            Word::Progress(progress) => sandbox.advance(Operation::Archiving, progress),
            Word::Done(Unpacked { contents, .. }) => break contents,
        }
    };
    step("archive-written")?;
    upload.finish().await?;
    step("archive-synced")?;
    read_back(sandbox, &id).await.map_err(|error| {
        tracing::error!(sandbox = %sandbox.id, "an archive did not read back: {error}");
        Code::MachineUnavailable.because("The archive did not read back as it was written.")
    })?;
    step("archive-read-back")?;
    let archive =
        Archive { id, created_at: sablon_store::now(), zip_bytes, contents, lost: vec![] };
    Ok(Some(Written { archive, keep, unless_kept }))
}

async fn read_back(sandbox: &Sandbox, archive: &Id) -> Result<()> {
    let zip = sandbox.context.shelf.open(&sandbox.id, archive).await?;
    let verify = move || {
        // From the disk, and not from what the kernel remembers of writing it.
        _ = fadvise(&zip, 0, None, Advice::DontNeed);
        sablon_workspace::verify(&zip, &|_| {})
    };
    tokio::task::spawn_blocking(verify).await.map_err(Error::internal)?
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
        self.unless_kept.0 = None;
        let storage = &mut record.storage;
        // An install that never finished knows of packages that this archive has not seen.
        storage.installs_due.truncate(1);
        storage.installs_due.extend(self.archive.contents.install.clone());
        storage.installs_due.dedup();
        (storage.files, storage.archive) = (Files::Archive, Some(self.archive));
        Ok(())
    }
}

impl Drop for Discard {
    fn drop(&mut self) {
        if let Some((sandbox, archive)) = self.0.take() {
            tokio::spawn(async move { sandbox.context.shelf.discard(&sandbox.id, &archive).await });
        }
    }
}

//! Bringing the files back, and the choices that someone has when that fails.

use std::{fs::File, sync::Arc};

use bytes::Bytes;
use futures::Stream;
use sablon_lifecycle::Request::Work;
use sablon_protocol::{
    Code, Error, Result,
    api::{Cause, Operation, WarningKind},
    archive::{Progress, Reading, Unpacked},
    machine::{Files, Request},
    step,
};
use sablon_store::SandboxRecord;

use super::seed::take_zip;
use crate::{
    Sandbox,
    machine::lost,
    transitions::in_time,
    worker::{Word, Worker},
};

/// What the next start is to unpack, in place of the whole archive.
pub(crate) struct Rescue {
    /// With none, the archive.
    zip: Option<File>,
    reading: Reading,
}

impl Sandbox {
    /// Starts a sandbox whose restore has failed, with whatever can be read of its archive.
    pub async fn salvage(&self) -> Result<Arc<SandboxRecord>> {
        self.rescue(Rescue { zip: None, reading: Reading::Salvage }).await
    }

    /// Starts a sandbox whose restore has failed, with the files of this zip.
    pub async fn supply(
        &self,
        zip: impl Stream<Item = Result<Bytes>> + Unpin,
        reading: Reading,
    ) -> Result<Arc<SandboxRecord>> {
        self.require_failed_restore()?;
        let _hold = self.in_use();
        let _lane = self.context.intake.take(&self.record().owner).await;
        let zip = take_zip(&self.context, zip, self.record().spec.limits.disk_mb).await?;
        self.rescue(Rescue { zip: Some(zip), reading }).await
    }

    async fn rescue(&self, rescue: Rescue) -> Result<Arc<SandboxRecord>> {
        self.require_failed_restore()?;
        // Only while this request lasts, so that no later start takes it by surprise.
        let rescue = Arc::new(rescue);
        *self.live.rescue.lock() = (self.record().generation + 1, Arc::downgrade(&rescue));
        self.request(Work, Cause::Request).await
    }

    fn require_failed_restore(&self) -> Result<()> {
        // One that only holds an app's data may begin with a zip.
        if self.record().generation == 0 && self.record().spec.retention == crate::Retention::Keep {
            return Ok(());
        }
        let reason = self.record().latest.status.failure.as_ref().map(|failure| failure.reason);
        (reason == Some(Code::RestoreFailed)).then_some(()).ok_or_else(|| {
            Code::Conflict.because("This replaces every file, so it is only for a failed restore.")
        })
    }
}

/// Puts the files on a volume, unless they are there already.
pub(crate) async fn restore(sandbox: &Sandbox, generation: u64) -> Result<()> {
    let (rescued, rescue) = sandbox.live.rescue.lock().clone();
    let rescue = rescue.upgrade().filter(|_| rescued == generation);
    if rescue.is_none() && !sandbox.record().is_archived() {
        return Ok(());
    }
    sandbox.advance(Operation::Restoring, Progress::default());
    sandbox.begin_operation(Operation::Restoring).await?;
    let Unpacked { contents, lost } = unpack(sandbox, rescue.as_deref()).await.map_err(advise)?;
    step("restore-on-disk")?;
    // Nothing runs before this is on record, or a crash would bring the archive back over new work.
    sandbox
        .edit(move |record| {
            let is_older =
                !record.is_archived() && rescue.as_ref().is_some_and(|it| it.zip.is_none());
            let storage = &mut record.storage;
            if let Some(archive) = storage.archive.as_ref().filter(|_| is_older) {
                record.latest.warn(WarningKind::FilesLost.because(format!(
                "These are the files as they were archived on {}. Later changes are not in them.",
                archive.created_at.strftime("%F %R UTC")
            )));
            }
            storage.files = Files::Volume;
            if rescue.is_some() && contents.install.is_some() {
                storage.installs_due = contents.install.into_iter().collect();
            }
            if let Some(first) = lost.first().filter(|_| !is_older) {
                record.latest.warn(WarningKind::FilesLost.because(format!(
                    "Part of the zip could not be read, beginning with: {first:.200}"
                )));
            }
            storage.archive.iter_mut().for_each(|archive| archive.lost = lost.clone());
            Ok(())
        })
        .await
}

async fn unpack(sandbox: &Sandbox, rescue: Option<&Rescue>) -> Result<Unpacked> {
    let (context, record) = (&sandbox.context, sandbox.record());
    let zip = match (rescue.and_then(|rescue| rescue.zip.as_ref()), &record.storage.archive) {
        (Some(supplied), _) => supplied,
        (None, Some(archive)) => &context.shelf.open(&sandbox.id, &archive.id).await?,
        (None, None) => return Err(Code::RestoreFailed.because("There is no archive.")),
    };
    let reading = rescue.map_or(Reading::Whole, |rescue| rescue.reading);
    let job = Request::Unpack {
        sandbox: record.id.clone(),
        disk_mb: record.spec.limits.disk_mb,
        reading,
        sets_volume_aside: !record.is_archived(),
    };
    let mut worker = Worker::start(context, job, context.start_timeout).await?;
    worker.give(zip).await?;
    step("restore-begun")?;
    let unpacked = loop {
        match worker.next().await? {
            Word::Progress(progress) => sandbox.advance(Operation::Restoring, progress),
            Word::Data(_) => {}
            Word::Done(unpacked) => break unpacked,
        }
    };
    match in_time(worker.connection.reader.message::<Result<()>>()).await? {
        Ok(is_on_disk) => is_on_disk.map(|()| unpacked),
        Err(cause) => Err(lost(cause).await),
    }
}

fn advise(found: Error) -> Error {
    let advice = match found.code {
        Code::RestoreFailed | Code::TooLarge => {
            "Nothing has been changed. Put the archive back from a backup and start again, supply \
             a zip, or take what can be read."
        }
        Code::DiskFull => {
            "Nothing has been changed. Give the project a larger disk, and start again."
        }
        _ => return found,
    };
    Code::RestoreFailed.because(format!("{} {advice}", found.message))
}

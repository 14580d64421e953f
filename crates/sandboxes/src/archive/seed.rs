//! Files for a sandbox that does not exist yet. They wait as its archive, which its first start
//! unpacks like any other.

use std::fs::File;

use bytes::Bytes;
use futures::{Stream, TryStreamExt};
use sablon_protocol::{
    Code, OrInternal, Result,
    api::NewService,
    code::{Copied, Job, Saved},
    machine::Files,
};
use sablon_store::{SandboxRecord, Storage};
use tokio::io::AsyncWriteExt;

use super::write::{Shelved, shelve};
use crate::{Context, Sandbox, Sandboxes, worker::Worker};

/// Until it is kept, dropping it discards the files.
#[derive(Default)]
pub struct Seed {
    zip: Option<Shelved>,
    /// Worked out from the files.
    pub dev_server: Option<NewService>,
    pub versions: Vec<Saved>,
}

impl Seed {
    /// Once the sandbox's record is stored.
    pub fn keep(self) {
        self.zip.into_iter().for_each(|mut zip| zip.is_kept = true);
    }
}

impl Sandboxes {
    /// Gives `draft` the files of a zip, unless any of them is refused.
    pub async fn seed_from_zip(
        &self,
        draft: &mut SandboxRecord,
        zip: impl Stream<Item = Result<Bytes>> + Unpin,
    ) -> Result<Seed> {
        let zip = take_zip(&self.context, zip, draft.spec.limits.disk_mb).await?;
        let _turn = self.context.archivers.acquire().await;
        let worker = Worker::with_zip(&self.context, draft, Some(zip), Job::Copy).await?;
        self.seed(draft, worker).await
    }

    /// Gives `draft` the files of a sandbox in any state, which is not started for this.
    pub async fn seed_from(&self, draft: &mut SandboxRecord, original: &Sandbox) -> Result<Seed> {
        original.require_unconfined()?;
        let (_hold, _versions_stay) = (original.in_use(), original.live.versioning.lock().await);
        let _turn = self.context.archivers.acquire().await;
        let record = original.record();
        if matches!(record.storage.files, Files::Empty | Files::Starter(_)) {
            draft.storage = record.storage.files.clone().into();
            return Ok(Seed::default());
        }
        let seed = self.seed(draft, Worker::on_code(original, Job::Copy).await?).await?;
        Ok(Seed { versions: self.context.store.versions(&original.id).await?, ..seed })
    }

    async fn seed(&self, draft: &mut SandboxRecord, worker: Worker) -> Result<Seed> {
        let (zip, copied) = shelve(&self.context, &draft.id, worker, |_| {}).await?;
        let Copied { mut contents, mut installs, dev_server, versions } = copied;
        installs.dedup();
        contents.install = installs.last().cloned();
        draft.storage = Storage {
            archive: Some(zip.holding(contents)),
            installs_due: installs,
            ..Files::Archive.into()
        };
        Ok(Seed { zip: Some(zip), dev_server, versions })
    }
}

/// Into a file with no name, which is gone once it is closed.
pub(super) async fn take_zip(
    context: &Context,
    mut zip: impl Stream<Item = Result<Bytes>> + Unpin,
    disk_mb: u32,
) -> Result<File> {
    let file = tempfile::tempfile_in(&context.scratch_dir).or_internal("taking a zip")?;
    let (mut file, mut size) = (tokio::fs::File::from_std(file), 0);
    while let Some(chunk) = zip.try_next().await? {
        size += chunk.len() as u64;
        if size >> 20 >= disk_mb.into() {
            let huge = format!("The zip is larger than the project's disk of {disk_mb} MB.");
            return Err(Code::TooLarge.because(huge));
        }
        context.places.require_disk()?;
        file.write_all(&chunk).await.or_internal("taking a zip")?;
    }
    file.flush().await.or_internal("taking a zip")?;
    Ok(file.into_std().await)
}

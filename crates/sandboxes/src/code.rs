//! The code as a download holds it, and a publish takes it. In any state; this starts nothing.

use bytes::Bytes;
use futures::{Stream, StreamExt};
use sablon_lifecycle::Retention;
use sablon_protocol::{Code, Result, api::CodeSummary, code::Job};

use crate::{Sandbox, worker::Worker};

impl Sandbox {
    /// A zip whose entries are relative to the workspace.
    pub async fn download_code(&self) -> Result<impl Stream<Item = Result<Bytes>> + use<>> {
        self.require_unconfined()?;
        let lane = self.context.downloads.take(&self.record().owner).await;
        Ok(self.code_to_build().await?.inspect(move |_| _ = &lane))
    }

    /// Comes before anything that would make a copy of the files.
    pub fn require_unconfined(&self) -> Result<()> {
        (self.record().spec.retention != Retention::Confine).then_some(()).ok_or_else(|| {
            Code::Conflict.because(
                "The code of a DevOps project is only read and deployed. It has no archive, \
                 versions, download or copy.",
            )
        })
    }

    /// The same zip, which a confined sandbox gives too. It must not outlast the build.
    pub async fn code_to_build(&self) -> Result<impl Stream<Item = Result<Bytes>> + use<>> {
        let hold = self.in_use();
        let zip = Worker::on_code(self, Job::Zip).await?.zip().await?;
        Ok(zip.boxed().inspect(move |_| _ = &hold))
    }

    /// What a commit must leave out, unless Git tracks it.
    pub async fn uncommittable(&self) -> Result<Vec<String>> {
        Worker::on_code(self, Job::ListUncommittable).await?.outcome().await
    }

    pub async fn summarise_code(&self) -> Result<CodeSummary> {
        Worker::read(self, Job::Summarise).await
    }
}

//! A sandbox's changes of state: following them, and looking back.

use async_stream::try_stream;
use futures::Stream;
use sablon_protocol::{Result, api::SandboxView};
use sablon_store::Revision;

use crate::Sandbox;

impl Sandbox {
    /// Every revision after the one of that number, or from the present one, as they come. The
    /// present one is repeated as its operation makes progress. It ends when the sandbox is removed.
    pub fn revisions(
        &self,
        after: Option<u64>,
    ) -> impl Stream<Item = Result<(Revision, SandboxView)>> + use<> {
        let (mut sandbox, mut progress) = (self.clone(), self.live.progress.subscribe());
        let present = sandbox.record().latest.clone();
        try_stream! {
            let mut seen = match after.filter(|after| *after <= present.number) {
                Some(after) => after,
                None => {
                    yield sandbox.with_view(present.clone());
                    present.number
                }
            };
            loop {
                let mut news = sandbox.context.store.revisions_after(&sandbox.id, seen).await?;
                // One that is not saved yet, or that was saved before it was made known.
                let latest = sandbox.record().latest.clone();
                news.retain(|revision| revision.number <= latest.number);
                if news.is_empty() && latest.number > seen {
                    news.push(latest.clone());
                }
                if news.is_empty() {
                    tokio::select! {
                        biased;
                        changed = sandbox.snapshots.changed() => if changed.is_err() { break },
                        _ = progress.changed(), if latest.status.operation.is_some() => news.push(latest),
                    }
                }
                for revision in news {
                    seen = revision.number;
                    yield sandbox.with_view(revision);
                }
            }
        }
    }

    /// The newest first.
    pub async fn revisions_before(&self, number: u64, limit: u32) -> Result<Vec<Revision>> {
        self.context.store.revisions_before(&self.id, number, limit).await
    }

    fn with_view(&self, revision: Revision) -> (Revision, SandboxView) {
        let record = self.record();
        let is_present = revision.number == record.latest.number;
        let view = if is_present { self.view_of(&record) } else { revision.view() };
        (revision, view)
    }
}

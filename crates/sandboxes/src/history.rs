//! Following a sandbox's changes of state.

use async_stream::try_stream;
use futures::Stream;
use sablon_protocol::Result;
use sablon_store::Revision;

use crate::Sandbox;

impl Sandbox {
    /// Every revision after the one of that number, or from the present one, as they come.
    /// It ends when the sandbox is removed.
    pub fn revisions(&self, after: Option<u64>) -> impl Stream<Item = Result<Revision>> + use<> {
        let mut sandbox = self.clone();
        let present = sandbox.record().latest.clone();
        try_stream! {
            let mut seen = match after.filter(|after| *after <= present.number) {
                Some(after) => after,
                None => {
                    yield present.clone();
                    present.number
                }
            };
            loop {
                let news = sandbox.context.store.revisions_after(&sandbox.id, seen).await?;
                if news.is_empty() && sandbox.snapshots.changed().await.is_err() {
                    break;
                }
                for revision in news {
                    seen = revision.number;
                    yield revision;
                }
            }
        }
    }
}

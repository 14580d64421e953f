//! Letting people with no account into one port. The gateway makes and checks the links.

use std::time::Duration;

use sablon_protocol::{Code, Id, Result, api::NewShare};
use sablon_store::ShareRecord;

use crate::{Project, Projects, checks};

const LINK_LIFETIME: Duration = Duration::from_hours(7 * 24);
const MAX_SHARES: usize = 100;

impl Projects {
    pub async fn share(&self, project: &Project, new: NewShare) -> Result<ShareRecord> {
        let lifetime =
            new.expires_in.map(|text| checks::duration("expires_in", &text)).transpose()?;
        let lifetime = lifetime.or((!new.public).then_some(LINK_LIFETIME));
        if self.shares(project.id()).await?.len() >= MAX_SHARES {
            let full = format!("A project has at most {MAX_SHARES} shares. Revoke one first.");
            return Err(Code::InvalidRequest.because(full));
        }
        let (port, created_at) = (project.preview_port(new.port).await?, sablon_store::now());
        let expires_at = lifetime.map(|lifetime| created_at + lifetime);
        let share =
            ShareRecord { id: Id::random(), port, public: new.public, created_at, expires_at };
        self.store.add_share(project.id(), &share).await.map(|()| share)
    }

    /// Those in force. A project that does not exist has none.
    pub async fn shares(&self, project: &Id) -> Result<Vec<ShareRecord>> {
        self.store.shares(project).await
    }

    pub async fn revoke(&self, project: &Project, share: &Id) -> Result<()> {
        let existed = self.store.remove_share(project.id(), share).await?;
        existed
            .then_some(())
            .ok_or_else(|| Code::NotFound.because(format!("There is no share {share}.")))
    }
}

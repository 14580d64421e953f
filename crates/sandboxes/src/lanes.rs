//! Heavy work that the host does for a team, outside any sandbox's limits. Each team does only so
//! much of it at once, so that none can keep the others waiting.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use sablon_protocol::{Id, Result};
use sablon_store::SandboxRecord;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::Sandboxes;

/// That many for each id.
#[derive(Default)]
pub struct Lanes<const EACH: usize>(Mutex<HashMap<Id, Arc<Semaphore>>>);

/// Given back when dropped.
pub struct Lane(#[expect(dead_code)] OwnedSemaphorePermit);

impl<const EACH: usize> Lanes<EACH> {
    pub async fn take(&self, id: &Id) -> Lane {
        let lanes = {
            let mut all = self.0.lock();
            all.retain(|_, lanes| Arc::strong_count(lanes) > 1);
            all.entry(id.clone()).or_insert_with(|| Arc::new(Semaphore::new(EACH))).clone()
        };
        Lane(lanes.acquire_owned().await.expect("it is never closed"))
    }
}

impl Sandboxes {
    /// For bringing files onto the host: an upload, a clone, a copy or an image.
    pub async fn lane_for_intake(&self, team: &Id) -> Lane {
        self.context.intake.take(team).await
    }

    /// As [`Self::lane_for_intake`], unless the team's quota has no room for the sandbox.
    pub async fn room_to_fill(&self, draft: &SandboxRecord) -> Result<Lane> {
        let lane = self.lane_for_intake(&draft.owner).await;
        let disk_mb = draft.spec.limits.disk_mb;
        self.context.store.require_room_for_disk(&draft.owner, disk_mb).await.map(|()| lane)
    }
}

//! Bounds the relay's work, in all and for each sandbox, so that a flood from one starves no other.

use std::collections::HashMap;
use std::net::IpAddr;

use tokio::task::{Id, JoinSet};

pub(super) struct Quota {
    each: usize,
    total: usize,
    tasks: JoinSet<()>,
    owners: HashMap<Id, IpAddr>,
}

impl Quota {
    pub(super) fn new(each: usize, total: usize) -> Self {
        Self { each, total, tasks: JoinSet::new(), owners: HashMap::new() }
    }

    /// Drops `work` if it is over the quota. The sandbox's resolver will try again.
    pub(super) fn spawn(
        &mut self,
        sandbox: IpAddr,
        work: impl Future<Output = ()> + Send + 'static,
    ) {
        while let Some(ended) = self.tasks.try_join_next_with_id() {
            self.owners.remove(&ended.map_or_else(|error| error.id(), |(id, ())| id));
        }
        let under_way = self.owners.values().filter(|owner| **owner == sandbox).count();
        if under_way < self.each && self.owners.len() < self.total {
            self.owners.insert(self.tasks.spawn(work).id(), sandbox);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::future::pending;

    use super::*;

    #[tokio::test]
    async fn a_flood_leaves_room_for_others_and_finished_work_frees_its_place() {
        let [flooder, neighbour, latecomer] =
            [1, 2, 3].map(|host| IpAddr::from([240, 83, 0, host]));
        let mut quota = Quota::new(2, 3);
        (0..10).for_each(|_| quota.spawn(flooder, pending()));
        assert_eq!(quota.tasks.len(), 2);

        quota.spawn(neighbour, async {});
        quota.spawn(latecomer, pending());
        assert!(!quota.owners.values().any(|owner| *owner == latecomer));

        tokio::task::yield_now().await;
        quota.spawn(latecomer, pending());
        assert!(quota.owners.values().any(|owner| *owner == latecomer));
    }
}

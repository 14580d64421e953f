//! What is done for every sandbox once a second: keeping the ledger and the idle clocks on disk,
//! taking samples, and counting hours. A machine on which nothing runs writes nothing.

use std::{convert::Infallible, time::Duration};

use sablon_protocol::{
    api::State,
    machine::{Gauges, Request},
};
use tokio::time::sleep;

use crate::{Sandbox, Sandboxes, registry::MACHINE};

/// A reboot loses at most this much of the time that was run.
const BEAT: Duration = Duration::from_secs(1);
const BEATS_BETWEEN_COUNTS: u32 = 5;

impl Sandboxes {
    pub(crate) async fn pulse(&self) -> Infallible {
        let mut beats = 0_u64;
        loop {
            sleep(BEAT).await;
            let (mut running, mut activity) = (Vec::new(), Vec::new());
            for sandbox in self.owned.read().await.values() {
                activity.extend(sandbox.live.activity.unsaved().map(|at| (sandbox.id.clone(), at)));
                if sandbox.snapshots.borrow().record.latest.status.state == State::Running {
                    running.push(sandbox.clone());
                }
            }
            if !(running.is_empty() && activity.is_empty()) {
                // A failure is logged, and the next beat or change of state makes up for it.
                _ = self.context.store.heartbeat(MACHINE, &activity).await;
            }
            if beats.is_multiple_of(2) && !running.is_empty() {
                self.sample(&running).await;
            }
            if beats.is_multiple_of(BEATS_BETWEEN_COUNTS.into()) {
                self.enforce_hours(BEAT * BEATS_BETWEEN_COUNTS).await;
            }
            beats += 1;
        }
    }

    async fn sample(&self, running: &[Sandbox]) {
        let sandboxes = running.iter().map(|sandbox| sandbox.id.clone()).collect();
        let generations: Vec<_> = running.iter().map(|it| it.record().generation).collect();
        let all = self.context.machine.ask::<Vec<Gauges>>(Request::Measure { sandboxes }).await;
        for ((sandbox, generation), gauges) in
            running.iter().zip(generations).zip(all.unwrap_or_default())
        {
            sandbox.take_sample(generation, gauges);
        }
    }
}

//! Live figures for processors, memory and disk.

use std::collections::VecDeque;

use sablon_protocol::{
    Result,
    api::{Metrics, Sample, WarningKind},
    machine::{Gauges, Mishap, Request},
};
use tokio::time::Instant;

use crate::{Sandbox, owner::Message};

const KEPT: usize = 300;

#[derive(Default)]
pub(crate) struct Samples {
    recent: VecDeque<Sample>,
    cpu_micros: Option<(Instant, u64)>,
}

impl Samples {
    fn read(&self, gauges: Gauges) -> Sample {
        let Gauges { memory_bytes, cache_bytes, swap_bytes, disk_bytes, .. } = gauges;
        // A new container counts from zero again.
        let busy = |(at, before): (Instant, u64)| {
            gauges.cpu_micros.saturating_sub(before) as f64
                / at.elapsed().as_micros().max(100_000) as f64
        };
        let cpus = self.cpu_micros.map_or(0.0, busy);
        Sample { at: sablon_store::now(), cpus, memory_bytes, cache_bytes, swap_bytes, disk_bytes }
    }
}

impl Sandbox {
    /// This starts nothing.
    pub async fn metrics(&self) -> Result<Metrics> {
        let measure = Request::Measure { sandboxes: vec![self.id.clone()] };
        let [gauges] = self.context.machine.ask::<[Gauges; 1]>(measure).await?;
        let samples = self.live.samples.lock();
        let mut now = samples.read(gauges);
        if !self.record().latest.status.takes_a_place() {
            now.cpus = 0.0;
        }
        Ok(Metrics { now, recent: samples.recent.iter().copied().collect() })
    }

    pub(crate) fn take_sample(&self, generation: u64, gauges: Gauges) {
        let mut samples = self.live.samples.lock();
        let sample = samples.read(gauges);
        if samples.recent.len() == KEPT {
            samples.recent.pop_front();
        }
        samples.recent.push_back(sample);
        samples.cpu_micros = Some((Instant::now(), gauges.cpu_micros));
        if gauges.is_disk_damaged {
            self.tell_owner(Message::Mishap(generation, Mishap::DiskDamaged));
        }
        if let Some(free) = gauges.disk_free_bytes {
            tokio::spawn(
                self.clone().mind_the_disk(free * 100 / (gauges.disk_bytes + free).max(1)),
            );
        }
    }

    async fn mind_the_disk(self, percent_free: u64) -> Result<()> {
        let (record, kind) = (self.record(), WarningKind::DiskNearlyFull);
        match (record.latest.warnings.iter().any(|warning| warning.kind == kind), percent_free) {
            (false, ..5) => {
                let size = record.spec.limits.disk_mb;
                let full = format!(
                    "The disk of {size} MB is nearly full. Remove files, or make it larger."
                );
                self.warn(kind.because(full)).await
            }
            (true, 10..) => {
                let withdraw = self.edit(move |record| {
                    record.latest.warnings.retain(|warning| warning.kind != kind);
                    Ok(())
                });
                withdraw.await
            }
            _ => Ok(()),
        }
    }
}

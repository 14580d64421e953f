//! Makes the sandboxes that have lately used the processors most give way to the others.
//!
//! Equal weights share the processors fairly over time, but a short command would still wait its
//! turn behind a busy neighbour at every step. Nobody starves: a sandbox that is kept waiting soon
//! ceases to be among the busiest.

use std::{collections::HashMap, time::Duration};

use sablon_protocol::Id;
use tokio::time::{Instant, sleep};

use crate::{cgroup::Cgroup, sandboxes::Sandboxes};

const INTERVAL: Duration = Duration::from_millis(250);
/// How much of a sandbox's past load is left after each interval.
const MEMORY: f64 = 0.75;
/// In processors. While all together use less, nobody is in anybody's way.
const CALM: f64 = 0.25;

#[derive(Default)]
struct Usage {
    micros: u64,
    /// In processors.
    load: f64,
    gives_way: Option<bool>,
}

pub(crate) async fn keep(sandboxes: &Sandboxes) {
    let everyone = Cgroup::parent(&sandboxes.host.paths);
    let (mut total, mut each) = (Usage::default(), HashMap::<Id, Usage>::new());
    loop {
        let began = Instant::now();
        sleep(INTERVAL).await;
        total.note(everyone.cpu_micros(), began.elapsed());
        if total.load < CALM && each.is_empty() {
            continue;
        }
        let running = sandboxes.unfrozen();
        let mut before = std::mem::take(&mut each);
        for (container, cgroup) in &running {
            let (micros, known) = (cgroup.cpu_micros(), before.remove(&container.id));
            let mut usage = known.unwrap_or(Usage { micros, ..Usage::default() });
            usage.note(micros, began.elapsed());
            each.insert(container.id.clone(), usage);
        }
        let busiest = each.values().map(|usage| usage.load).fold(0.0, f64::max);
        for (container, cgroup) in running {
            let Some(usage) = each.get_mut(&container.id) else { continue };
            let gives_way = gives_way(usage.load, busiest, total.load);
            if usage.gives_way.replace(gives_way) != Some(gives_way) {
                // It may have ended meanwhile.
                _ = cgroup.give_way(gives_way);
            }
        }
        if total.load < CALM {
            each.clear();
        }
    }
}

impl Usage {
    fn note(&mut self, micros: u64, span: Duration) {
        let used = Duration::from_micros(micros.saturating_sub(self.micros)).div_duration_f64(span);
        // The first reading covers all the time before it.
        let used = if self.micros == 0 { 0.0 } else { used };
        (self.micros, self.load) = (micros, self.load * MEMORY + used * (1.0 - MEMORY));
    }
}

fn gives_way(load: f64, busiest: f64, total: f64) -> bool {
    total >= CALM && load > busiest / 2.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_busiest_give_way_however_many_they_are_and_nobody_does_in_a_calm() {
        assert!(gives_way(1.9, 1.9, 2.0) && !gives_way(0.1, 1.9, 2.0));
        assert!(gives_way(0.04, 0.05, 2.0) && !gives_way(0.01, 0.05, 2.0));
        assert!(!gives_way(0.1, 0.1, 0.1));
    }
}

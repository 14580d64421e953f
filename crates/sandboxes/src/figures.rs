//! What Prometheus is told of the machine and its sandboxes.

use std::{fs, time::Instant};

use rustix::fs::statvfs;
use sablon_lifecycle::{Quota, Transition};
use sablon_metrics::Present;
use sablon_protocol::{Error, OrInternal, Result, api::State};
use tokio::net::UnixStream;

use crate::Sandboxes;

const STATES: [State; 8] = [
    State::NotStarted,
    State::Starting,
    State::Waking,
    State::Running,
    State::Pausing,
    State::Paused,
    State::Failed,
    State::Off,
];
const POOLS: [(&str, Quota); 3] =
    [("projects", Quota::Projects), ("apps", Quota::Apps), ("jobs", Quota::Jobs)];

impl Sandboxes {
    pub async fn figures(&self) -> Result<Present> {
        let (context, places) = (&self.context, &self.context.places);
        let census = context.store.census().await?;
        let (archives, archive_bytes) = context.store.archive_totals().await?;
        let count = |state| census.states.iter().find(|it| it.0 == state).map_or(0, |it| it.1);
        let disk = statvfs(&context.scratch_dir).or_internal("measuring the disk")?;
        let pids = [("server", Some(std::process::id())), ("machine", self.machines_pid().await)];
        let memory = pids.into_iter().filter_map(|(name, pid)| Some((name, resident(pid?)?)));
        Ok(Present {
            places: places.total as u64,
            places_taken: POOLS.map(|(name, pool)| (name, places.taken(pool) as u64)).into(),
            sandboxes: STATES.map(|state| (state.to_string(), count(state))).into(),
            projects: census.projects,
            apps: census.apps,
            archives,
            archive_bytes,
            disk_bytes: disk.f_blocks * disk.f_frsize,
            disk_free_bytes: disk.f_bavail * disk.f_frsize,
            is_disk_full: places.require_disk().is_err(),
            resident_bytes: memory.collect(),
        })
    }

    async fn machines_pid(&self) -> Option<u32> {
        let line = UnixStream::connect(self.context.machine.sockets.machine()).await.ok()?;
        line.peer_cred().ok()?.pid()?.try_into().ok()
    }
}

pub(crate) fn count_transition(transition: Transition, began: Instant, error: Option<&Error>) {
    let name = format!("{transition:?}").to_lowercase();
    sablon_metrics::count_transition(&name, began.elapsed(), error.map(|error| error.code));
}

fn resident(pid: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    Some(kilobytes.trim_end_matches("kB").trim().parse::<u64>().ok()? << 10)
}

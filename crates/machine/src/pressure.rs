//! Watches the host's memory and disk, and tells the server when it must shed load.
//!
//! Volumes are sparse, so a host that fills up would fail their writes and damage them. Writers are
//! therefore paused at a floor, while their dirty pages still fit. Should the disk fill all the
//! same, a reserve is given up at half the floor, and from there on nothing starts or resumes.

use std::{
    collections::HashMap,
    fs::{self, File},
    io,
    path::Path,
    time::Duration,
};

use rustix::fs::{FallocateFlags, fallocate, statvfs};
use sablon_protocol::{
    Code, Id,
    machine::{Event, Mishap},
};
use tokio::time::{Instant, sleep};

use crate::{cgroup::labelled, sandboxes::Sandboxes};

/// More than a fast disk takes in one calm interval.
const CALM_MARGIN: u64 = 8 << 30;
const CALM_INTERVAL: Duration = Duration::from_secs(1);
const ALERT_INTERVAL: Duration = Duration::from_millis(50);
/// Below the floor a sandbox may still write this much, which is enough to remove files.
const ALLOWANCE: u64 = 8 << 20;

/// How little the host may have left, in bytes. With none, a twentieth, up to a gigabyte.
#[derive(Debug, Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
pub struct Floors {
    pub memory: Option<u64>,
    pub disk: Option<u64>,
}

impl Floors {
    pub(crate) fn of_disk(self, dir: &Path) -> u64 {
        self.disk.unwrap_or(usual_floor(statvfs(dir).map_or(0, |it| it.f_blocks * it.f_frsize)))
    }
}

fn usual_floor(total: u64) -> u64 {
    (total / 20).min(1 << 30)
}

/// For work that would take the host's disk below its floor.
pub(crate) fn no_room() -> sablon_protocol::Error {
    sablon_protocol::Error::machine_disk_full(Code::MachineUnavailable)
}

pub(crate) async fn watch(sandboxes: &Sandboxes, floors: Floors) {
    let memory_floor = floors.memory.unwrap_or(usual_floor(meminfo("MemTotal:")));
    let floor = sandboxes.host.disk_floor;
    let mut disk =
        Disk { sandboxes, floor, is_full: false, has_reserve: None, written: HashMap::new() };
    let mut memory_check = Instant::now();
    loop {
        if memory_check <= Instant::now() {
            memory_check = Instant::now() + CALM_INTERVAL;
            if meminfo("MemAvailable:") < memory_floor
                && !sandboxes.pager.hurry()
                && !sandboxes.pager.has_room()
            {
                sandboxes.report(Event::MemoryShort);
            }
        }
        sleep(disk.check()).await;
    }
}

struct Disk<'a> {
    sandboxes: &'a Sandboxes,
    floor: u64,
    is_full: bool,
    has_reserve: Option<bool>,
    /// What each container had written when it was first seen below the floor.
    written: HashMap<Id, u64>,
}

impl Disk<'_> {
    /// Returns how soon to check again.
    fn check(&mut self) -> Duration {
        let Ok(free) = free_disk(self.sandboxes.host.paths.data_dir()) else {
            return CALM_INTERVAL;
        };
        self.keep_reserve(free);
        // The reserve that was just given up is no reason to carry on.
        let is_full = free < if self.is_full { self.floor } else { self.floor / 2 };
        if is_full != self.is_full {
            self.is_full = is_full;
            self.sandboxes.host.is_disk_full.send_replace(is_full);
            self.sandboxes.report(Event::DiskFull(is_full));
            tracing::warn!(
                "the data folder's disk {}",
                if is_full { "is full" } else { "has room again" }
            );
        }
        if free > self.floor + CALM_MARGIN + meminfo("Dirty:") {
            self.written.clear();
            return CALM_INTERVAL;
        }
        self.find_writers(free);
        ALERT_INTERVAL
    }

    fn find_writers(&mut self, free: u64) {
        let running = self.sandboxes.unfrozen();
        let dirty: Vec<u64> = running.iter().map(|(_, cgroup)| cgroup.dirty_bytes()).collect();
        let mut before = std::mem::take(&mut self.written);
        if free >= self.floor + dirty.iter().sum::<u64>() {
            return;
        }
        for ((container, _), dirty) in running.into_iter().zip(dirty) {
            let written = dirty + self.sandboxes.host.volumes.allocated(&container.sandbox);
            let least = before.remove(&container.id).unwrap_or(written).min(written);
            if written > least + ALLOWANCE {
                self.sandboxes.report(Event::Container(container, Mishap::FillingDisk));
            } else {
                self.written.insert(container.id, least);
            }
        }
    }

    fn keep_reserve(&mut self, free: u64) {
        let wanted = match free {
            _ if free < self.floor / 2 => false,
            _ if free > self.floor * 2 => true,
            _ => return,
        };
        if self.has_reserve.replace(wanted) != Some(wanted) {
            let (reserve, size) = (self.sandboxes.host.paths.reserve(), self.floor / 4);
            let make = |file: File| Ok(fallocate(file, FallocateFlags::empty(), 0, size)?);
            // Creating it anew is also what empties it.
            if let Err(error) =
                File::create(reserve).and_then(|it| if wanted { make(it) } else { Ok(()) })
            {
                tracing::warn!("cannot keep a reserve of disk: {error}");
            }
        }
    }
}

pub(crate) fn free_disk(dir: &Path) -> io::Result<u64> {
    Ok(statvfs(dir).map(|disk| disk.f_bavail * disk.f_frsize)?)
}

/// In bytes.
pub(crate) fn meminfo(label: &str) -> u64 {
    labelled(&fs::read_to_string("/proc/meminfo").unwrap_or_default(), label) << 10
}

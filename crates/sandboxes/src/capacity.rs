//! How much room the machine has.

use std::fs;

use sablon_lifecycle::Quota;
use sablon_protocol::{
    OrInternal, Result,
    api::{Capacity, Room},
};

use crate::Sandboxes;

impl Sandboxes {
    pub fn capacity(&self) -> Result<Capacity> {
        let places = &self.context.places;
        let disk =
            rustix::fs::statvfs(&self.context.scratch_dir).or_internal("measuring the disk")?;
        let memory = fs::read_to_string("/proc/meminfo").or_internal("measuring memory")?;
        let bytes_of = |label| {
            let mut words = memory.split_whitespace().skip_while(|word| *word != label);
            words.nth(1).and_then(|kilobytes| kilobytes.parse().ok()).unwrap_or(0_u64) << 10
        };
        Ok(Capacity {
            places: places.total as u32,
            running_projects: places.taken(Quota::Projects) as u32,
            running_apps: places.taken(Quota::Apps) as u32,
            running_jobs: places.taken(Quota::Jobs) as u32,
            memory: Room {
                total_bytes: bytes_of("MemTotal:"),
                free_bytes: bytes_of("MemAvailable:"),
            },
            disk: Room {
                total_bytes: disk.f_blocks * disk.f_frsize,
                free_bytes: disk.f_bavail * disk.f_frsize,
            },
        })
    }
}

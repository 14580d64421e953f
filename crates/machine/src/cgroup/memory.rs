//! A cgroup's memory: how much it has, what the kernel kills for it, and moving it to swap.

use std::{
    fs::{self, File},
    io::{self, Read, Seek},
    os::fd::AsRawFd,
    path::PathBuf,
    time::Duration,
};

use anyhow::Result;
use rustix::event::{EventfdFlags, eventfd};
use tokio::{io::Interest, time::sleep};

use super::{Cgroup, IS_V2, labelled};
use crate::readiness;

/// A resume waits for one step at most.
const PAGE_OUT_STEP: u64 = 8 << 20;
const KILLS: &str = "oom_kill ";

impl Cgroup {
    /// Without the cache of files that it has not used lately, which the kernel takes back freely.
    pub(crate) fn memory_bytes(&self) -> u64 {
        self.charged_bytes().saturating_sub(self.cache_bytes())
    }

    pub(crate) fn cache_bytes(&self) -> u64 {
        self.stat("inactive_file ")
    }

    pub(crate) fn swap_bytes(&self) -> u64 {
        if *IS_V2 { self.number("", "memory.swap.current", "") } else { self.stat("swap ") }
    }

    /// What it has written that is not on the host's disk yet.
    pub(crate) fn dirty_bytes(&self) -> u64 {
        let labels =
            if *IS_V2 { ["file_dirty ", "file_writeback "] } else { ["dirty ", "writeback "] };
        labels.iter().map(|label| self.stat(label)).sum()
    }

    /// Moves some of a frozen container's memory to swap, and says whether there may be more.
    pub(crate) fn page_out_some(&self) -> io::Result<bool> {
        let before = self.charged_bytes();
        // Both refuse when they find less than was asked, and keep what they found.
        if *IS_V2 {
            fs::write(self.memory("memory.swap.max"), "max")?;
            _ = fs::write(self.memory("memory.reclaim"), PAGE_OUT_STEP.to_string());
        } else {
            let lower = before.saturating_sub(PAGE_OUT_STEP).to_string();
            _ = fs::write(self.memory("memory.limit_in_bytes"), lower);
            self.end_paging_out()?;
        }
        Ok(self.charged_bytes() + PAGE_OUT_STEP / 2 < before)
    }

    /// Puts back the limits of a container that runs.
    pub(crate) fn end_paging_out(&self) -> io::Result<()> {
        if *IS_V2 {
            return crate::paths::if_present(fs::write(self.memory("memory.swap.max"), "0"))
                .map(drop);
        }
        let limit = fs::read(self.memory("memory.memsw.limit_in_bytes"))?;
        fs::write(self.memory("memory.limit_in_bytes"), limit)
    }

    /// How many of its processes the kernel has killed for memory.
    pub(crate) fn memory_kills(&self) -> u64 {
        self.number("memory", events_file(), KILLS)
    }

    /// Waits until [`Self::memory_kills`] is above `seen`.
    pub(crate) async fn memory_kill_after(&self, seen: u64) -> Result<()> {
        let mut events = File::open(self.memory(events_file()))?;
        let (bell, interest) = if *IS_V2 {
            (events.try_clone()?.into(), Interest::PRIORITY)
        } else {
            let bell = eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK)?;
            let subscription = format!("{} {}", bell.as_raw_fd(), events.as_raw_fd());
            fs::write(self.memory("cgroup.event_control"), subscription)?;
            (bell, Interest::READABLE)
        };
        let bell = readiness::watch(bell, interest)?;
        let mut looks = 1;
        loop {
            for look in 0..looks {
                sleep(Duration::from_millis(look)).await;
                let mut text = String::new();
                events.rewind().and_then(|()| events.read_to_string(&mut text))?;
                if labelled(&text, KILLS) > seen {
                    return Ok(());
                }
            }
            bell.ready(interest).await?.clear_ready();
            // On v1 the bell rings before the kill is counted.
            looks = if *IS_V2 { 1 } else { 40 };
        }
    }

    fn charged_bytes(&self) -> u64 {
        self.number("memory", if *IS_V2 { "memory.current" } else { "memory.usage_in_bytes" }, "")
    }

    fn stat(&self, label: &str) -> u64 {
        self.number("memory", "memory.stat", label)
    }

    fn memory(&self, name: &str) -> PathBuf {
        self.file("memory", name)
    }
}

fn events_file() -> &'static str {
    if *IS_V2 { "memory.events" } else { "memory.oom_control" }
}

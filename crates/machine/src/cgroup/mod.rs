//! A container's cgroup, v1 or v2. The runtime makes it and sets its limits. Freezing, killing and
//! watching are done here, since each is a write to a file where the runtime would be a process.

mod memory;

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::LazyLock,
    time::Duration,
};

use anyhow::{Context, Result, bail};
use rustix::process::{Pid, Signal, kill_process};
use sablon_protocol::Id;
use tokio::time::{Instant, sleep};

use crate::{
    Paths,
    paths::{entries, if_present},
};

pub(crate) const ROOT: &str = "/sys/fs/cgroup";
const DEADLINE: Duration = Duration::from_secs(20);

pub(crate) static IS_V2: LazyLock<bool> =
    LazyLock::new(|| Path::new(ROOT).join("cgroup.controllers").exists());

#[derive(Debug, Clone)]
pub(crate) struct Cgroup {
    /// From the root of each hierarchy.
    pub(crate) path: String,
}

impl Cgroup {
    /// Holds an instance's containers. It is outside our own cgroup, so they outlive our service.
    pub(crate) fn parent(paths: &Paths) -> Self {
        Self { path: format!("sablon-{}", paths.instance()) }
    }

    pub(crate) fn of(paths: &Paths, container: &Id) -> Self {
        Self { path: format!("{}/{container}", Self::parent(paths).path) }
    }

    /// Its folder in every hierarchy that may have one.
    pub(crate) fn folders(&self) -> io::Result<Vec<PathBuf>> {
        let roots = if *IS_V2 { vec![ROOT.into()] } else { entries(Path::new(ROOT))? };
        // systemd can leave a plain folder, read-only, for a controller that it did not mount.
        let hierarchies = roots.iter().filter(|root| root.join("cgroup.procs").exists());
        Ok(hierarchies.map(|root| root.join(&self.path)).collect())
    }

    pub(crate) fn processes(&self) -> Result<Vec<Pid>> {
        let listed = if_present(fs::read_to_string(self.file("freezer", "cgroup.procs")))?;
        let listed = listed.unwrap_or_default();
        Ok(listed.lines().filter_map(|line| Pid::from_raw(line.parse().ok()?)).collect())
    }

    /// If some process will not freeze, all are thawed again.
    pub(crate) async fn freeze(&self) -> Result<()> {
        let frozen = until("frozen", || {
            // On v1, asking again takes in processes that were born meanwhile.
            self.set_frozen(true)?;
            Ok(self.is_frozen()?)
        });
        frozen.await.inspect_err(|_| _ = self.thaw())
    }

    pub(crate) fn is_frozen(&self) -> io::Result<bool> {
        let (file, line) =
            if *IS_V2 { ("cgroup.events", "frozen 1") } else { ("freezer.state", "FROZEN") };
        Ok(fs::read_to_string(self.file("freezer", file))?.contains(line))
    }

    pub(crate) fn thaw(&self) -> io::Result<()> {
        self.set_frozen(false)
    }

    /// Kills every process, and removes the cgroup.
    pub(crate) async fn remove(&self) -> Result<()> {
        until("empty", || {
            // The container's first process is among them, and takes the rest with it.
            self.processes()?.into_iter().for_each(|pid| _ = kill_process(pid, Signal::KILL));
            // On v1 a frozen process dies only once it is thawed.
            if_present(self.thaw())?;
            for folder in self.folders()? {
                match if_present(fs::remove_dir(folder)) {
                    Err(error) if error.kind() == io::ErrorKind::ResourceBusy => return Ok(false),
                    removed => removed?,
                };
            }
            Ok(true)
        })
        .await
    }

    pub(crate) fn cpu_micros(&self) -> u64 {
        match *IS_V2 {
            true => self.number("", "cpu.stat", "usage_usec "),
            false => self.number("cpuacct", "cpuacct.usage", "") / 1000,
        }
    }

    /// Whether its processes yield the processor at once to any other sandbox's.
    pub(crate) fn give_way(&self, gives_way: bool) -> io::Result<()> {
        fs::write(self.file("cpu", "cpu.idle"), if gives_way { "1" } else { "0" })
    }

    /// A cgroup that has gone reads as zero.
    fn number(&self, v1_controller: &str, name: &str, label: &str) -> u64 {
        labelled(&fs::read_to_string(self.file(v1_controller, name)).unwrap_or_default(), label)
    }

    fn set_frozen(&self, frozen: bool) -> io::Result<()> {
        let (file, value) = match (*IS_V2, frozen) {
            (true, true) => ("cgroup.freeze", "1"),
            (true, false) => ("cgroup.freeze", "0"),
            (false, true) => ("freezer.state", "FROZEN"),
            (false, false) => ("freezer.state", "THAWED"),
        };
        fs::write(self.file("freezer", file), value)
    }

    fn file(&self, v1_controller: &str, name: &str) -> PathBuf {
        let hierarchy = if *IS_V2 { "" } else { v1_controller };
        [ROOT, hierarchy, &self.path, name].iter().collect()
    }
}

/// The number on the line that begins with the label, as in the kernel's files of statistics.
pub(crate) fn labelled(text: &str, label: &str) -> u64 {
    let rest = text.lines().find_map(|line| line.strip_prefix(label)).unwrap_or_default();
    rest.split_whitespace().next().and_then(|number| number.parse().ok()).unwrap_or(0)
}

async fn until(wanted: &str, mut is_so: impl FnMut() -> Result<bool>) -> Result<()> {
    let began = Instant::now();
    while !is_so().with_context(|| format!("cannot get a cgroup {wanted}"))? {
        if began.elapsed() > DEADLINE {
            bail!("a cgroup was not {wanted} after {DEADLINE:?}");
        }
        sleep((began.elapsed() / 4).min(Duration::from_millis(50))).await;
    }
    Ok(())
}

//! What an instance has on the host, seen from outside it.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use rustix::process::{Pid, Signal, kill_process};
use sablon_machine::Paths;
use tokio::time::{Duration, Instant, sleep};

use crate::{PATIENCE, Sablon, eventually};

/// How many of each thing it has.
#[derive(Debug, PartialEq, Eq)]
struct Traces {
    bundles: usize,
    cgroups: usize,
    id_ranges: usize,
    sockets: usize,
    /// A network namespace that lingers keeps its link to the router.
    links: usize,
    loop_devices: usize,
    volumes: usize,
    archives: usize,
    mounts: usize,
}

impl Sablon {
    /// The process id of the `machine` or the `server`.
    pub fn child(&self, role: &str) -> Pid {
        self.find_child(role).unwrap_or_else(|| panic!("there is no {role} process"))
    }

    fn find_child(&self, role: &str) -> Option<Pid> {
        let children = read(format!("/proc/{0}/task/{0}/children", self.pid()));
        let has_role =
            |pid: &&str| read(format!("/proc/{pid}/cmdline")) == format!("sablon\0{role}\0");
        Pid::from_raw(children.split_whitespace().find(has_role)?.parse().ok()?)
    }

    /// The first process of each container that is a sandbox's, and not a spare.
    pub fn containers(&self) -> Vec<Pid> {
        let pid_in = |bundle: PathBuf| {
            let record: serde_json::Value = read(bundle.join("record.json")).parse().ok()?;
            Pid::from_raw(record["pid"].as_i64()? as i32)
        };
        entries(self.paths().run_dir().join("containers")).filter_map(pid_in).collect()
    }

    /// Kills the `machine` or the `server` as `kill -9` does, and waits until Sablon serves again.
    pub async fn crash(&self, role: &str) {
        let doomed = [self.child("machine"), self.child("server")];
        kill_process(self.child(role), Signal::KILL).expect("it can be signalled");
        let is_new = |role| self.find_child(role).is_some_and(|pid| !doomed.contains(&pid));
        let is_back =
            async || is_new("machine") && is_new("server") && self.client.health().await.is_ok();
        eventually("Sablon serves again", is_back).await;
    }

    /// What is under `archives/`, whole or not.
    pub fn archives(&self) -> Vec<PathBuf> {
        entries(self.data_dir().join("archives")).flat_map(entries).collect()
    }

    /// The volumes that are sandboxes', and not drafts.
    pub fn volumes(&self) -> Vec<PathBuf> {
        entries(self.data_dir().join("volumes")).filter(|it| it.extension().is_some()).collect()
    }

    /// Waits until nothing is left on the host but the spare containers.
    pub async fn leaves_nothing(&self) {
        const SPARES: usize = 3;
        let spares_alone = Traces {
            bundles: SPARES,
            cgroups: SPARES,
            id_ranges: SPARES,
            sockets: SPARES,
            links: SPARES,
            loop_devices: SPARES,
            volumes: SPARES,
            archives: 0,
            mounts: 0,
        };
        let deadline = Instant::now() + PATIENCE;
        while self.traces() != spares_alone && Instant::now() < deadline {
            sleep(Duration::from_millis(100)).await;
        }
        assert_eq!(self.traces(), spares_alone);
    }

    fn traces(&self) -> Traces {
        let (paths, data) = (self.paths(), self.data_dir().to_string_lossy());
        let (run_dir, bundles) = (paths.run_dir(), paths.run_dir().join("containers"));
        let parent = format!("sablon-{}", run_dir.file_name().unwrap_or_default().display());
        let cgroups =
            ["/sys/fs/cgroup", "/sys/fs/cgroup/memory"].map(|root| Path::new(root).join(&parent));
        let in_router = Command::new("nsenter")
            .arg(format!("--net={}", run_dir.join("router").display()))
            .args(["ip", "-oneline", "link", "show", "type", "veth"])
            .output();
        let links =
            in_router.expect("nsenter runs").stdout.iter().filter(|it| **it == b'\n').count();
        let is_ours =
            |claim: &PathBuf| fs::read_link(claim).is_ok_and(|it| it.starts_with(&bundles));
        let is_backed = |device: &PathBuf| read(device.join("loop/backing_file")).contains(&*data);
        let mounts = read("/proc/self/mountinfo");
        Traces {
            bundles: entries(&bundles).count(),
            cgroups: cgroups.into_iter().flat_map(entries).filter(|it| it.is_dir()).count(),
            id_ranges: entries(run_dir.with_file_name("slots")).filter(is_ours).count(),
            // Less the machine's socket, and the router's own link to the host.
            sockets: entries(paths.sockets().dir()).count().saturating_sub(1),
            links: links.saturating_sub(1),
            loop_devices: entries("/sys/block").filter(is_backed).count(),
            volumes: entries(self.data_dir().join("volumes")).count(),
            archives: self.archives().len(),
            mounts: mounts.lines().filter(|it| it.contains(&*bundles.to_string_lossy())).count(),
        }
    }

    fn paths(&self) -> Paths {
        Paths::of(self.data_dir()).expect("the data folder has a path")
    }
}

/// What has gone reads as empty.
fn read(file: impl AsRef<Path>) -> String {
    fs::read_to_string(file).unwrap_or_default()
}

fn entries(folder: impl AsRef<Path>) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

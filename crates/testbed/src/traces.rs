//! What an instance has on the host, seen from outside it.

use std::{
    fs,
    path::{Path, PathBuf},
};

use rustix::process::Pid;
use sablon_machine::Paths;

use crate::Sablon;

impl Sablon {
    /// The process id of the `machine` or the `server`.
    pub fn child(&self, role: &str) -> Pid {
        self.find_child(role).unwrap_or_else(|| panic!("there is no {role} process"))
    }

    pub fn find_child(&self, role: &str) -> Option<Pid> {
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

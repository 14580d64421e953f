//! A project's container, seen from the host, where it looks the same on any runtime.

use std::{env, fs, net::Ipv4Addr, path::Path};

use sablon_protocol::machine::Kernel;

use crate::Project;

/// Whether `SABLON_RUNTIME`, which every instance inherits, names gVisor.
pub fn on_gvisor() -> bool {
    env::var_os("SABLON_RUNTIME")
        .is_some_and(|it| Kernel::of_runtime(it.as_ref()) == Kernel::Gvisor)
}

pub struct Container {
    /// Its first process, in the host's `/proc`.
    pub process: String,
    /// The loop device of its volume.
    pub device: String,
}

impl Project {
    /// Its address gives its slot, whose claim leads to its record.
    pub async fn container(&self) -> Container {
        let address: Ipv4Addr = self.run("hostname -I").await.trim().parse().expect("one address");
        let slot = address.to_bits() as u16 - 2;
        let record = fs::read_to_string(format!("/run/sablon/slots/{slot}/record.json"));
        let record: serde_json::Value = record.expect("it has a record").parse().expect("JSON");
        Container {
            process: format!("/proc/{}", record["pid"]),
            device: format!("loop{}", record["volume_device"]),
        }
    }
}

impl Container {
    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(format!("{}/{file}", self.process)).expect("the container runs")
    }

    /// The first of these files that its cgroup has, on v2 or v1.
    pub fn setting(&self, names: &[&str]) -> String {
        let (groups, root) = (self.read("cgroup"), Path::new("/sys/fs/cgroup"));
        let own = groups.lines().find_map(|line| Some(&line[line.find("/sablon-")? + 1..]));
        let own = own.expect("it has a cgroup");
        let files = names.iter().flat_map(|name| {
            let controller = name.split('.').next().unwrap_or_default();
            [root.join(own).join(name), root.join(controller).join(own).join(name)]
        });
        files.flat_map(fs::read_to_string).next().expect("the cgroup has the file").trim().into()
    }
}

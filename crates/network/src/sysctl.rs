//! Kernel settings, and loans of those that instances share with each other and with the host.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

pub(crate) const FORWARDING: &str = "net/ipv4/ip_forward";

fn path(name: &str) -> PathBuf {
    Path::new("/proc/sys").join(name)
}

pub(crate) fn read(name: &str) -> Result<u64> {
    let text =
        std::fs::read_to_string(path(name)).with_context(|| format!("cannot read {name}"))?;
    Ok(text.trim().parse()?)
}

pub(crate) fn write(name: &str, value: impl ToString) -> Result<()> {
    std::fs::write(path(name), value.to_string()).with_context(|| format!("cannot set {name}"))
}

/// A kernel without IPv6 has no such setting.
pub(crate) fn disable_ipv6(link: &str) -> Result<()> {
    let name = format!("net/ipv6/conf/{link}/disable_ipv6");
    if path(&name).exists() { write(&name, 1) } else { Ok(()) }
}

/// A setting that is raised for as long as some instance needs it. Use it under the host's lock.
pub(crate) struct Loan {
    pub name: &'static str,
    pub wanted: u64,
    /// Settings that the kernel changes along with it.
    pub side_effects: &'static [&'static str],
    /// A file beside the instances' folders.
    pub record: PathBuf,
}

#[derive(Default, Serialize, Deserialize)]
struct Record {
    before: BTreeMap<String, u64>,
    /// The indices of the interfaces that the host had then.
    links: Vec<u32>,
    instances: BTreeSet<String>,
}

impl Loan {
    /// Raises the setting if it is low. Returns the `links` that were given when it was raised,
    /// which are none if the host raised it itself.
    pub(crate) fn take(&self, instance: &str, links: Vec<u32>) -> Result<Vec<u32>> {
        let low = read(self.name)? < self.wanted;
        let mut record = match self.load()? {
            Some(record) => record,
            None if low => {
                let names = self.side_effects.iter().chain([&self.name]);
                let before = names.map(|name| Ok((name.to_string(), read(name)?)));
                Record { before: before.collect::<Result<_>>()?, links, ..Record::default() }
            }
            None => return Ok(Vec::new()),
        };
        if record.instances.insert(instance.into()) {
            self.save(&record)?;
        }
        if low {
            write(self.name, self.wanted)?;
        }
        Ok(record.links)
    }

    /// The last instance puts the setting back, unless the host has since changed it or come to
    /// need it.
    pub(crate) fn give_back(&self, instance: &str, host_needs_it: bool) -> Result<()> {
        let Some(mut record) = self.load()? else { return Ok(()) };
        record
            .instances
            .retain(|other| other != instance && self.record.with_file_name(other).exists());
        if !record.instances.is_empty() {
            return self.save(&record);
        }
        if !host_needs_it && read(self.name)? == self.wanted {
            for name in [&self.name].into_iter().chain(self.side_effects) {
                record.before.get(*name).map(|value| write(name, value)).transpose()?;
            }
        }
        Ok(std::fs::remove_file(&self.record)?)
    }

    fn load(&self) -> Result<Option<Record>> {
        match std::fs::read(&self.record) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            bytes => serde_json::from_slice(&bytes?)
                .with_context(|| format!("cannot read {}", self.record.display())),
        }
    }

    fn save(&self, record: &Record) -> Result<()> {
        let draft = self.record.with_extension("new");
        std::fs::write(&draft, serde_json::to_vec(record)?)?;
        Ok(std::fs::rename(draft, &self.record)?)
    }
}

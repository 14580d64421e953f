//! What a worker does, once it is confined.

use std::{fs::File, io::Write, os::fd::BorrowedFd};

use sablon_protocol::{
    OrInternal, Result,
    archive::{Progress, Reading, Unpacked},
    code::Job,
};
use sablon_workspace::{Damage, pack, pack_code, summarise_code, unpack, versions};
use serde::Serialize;
use serde_json::Value;

use super::Task;

/// `zip` is there if the task takes one.
pub(super) fn perform(
    task: Task,
    volume: BorrowedFd,
    zip: Option<File>,
    out: impl Write + Send,
    report: &(dyn Fn(Progress) + Sync),
) -> Result<Value> {
    let damage = match task {
        Task::Unpack { reading: Reading::Salvage } => Damage::Salvage,
        _ => Damage::Refuse,
    };
    let unpacked = zip.map(|zip| unpack(&zip, volume, damage, report)).transpose()?;
    match task {
        Task::Unpack { .. } => json(unpacked),
        Task::Pack { keep } => {
            json(Unpacked { contents: pack(volume, &keep, out, report)?, lost: Vec::new() })
        }
        Task::Code { job, keep, .. } => match job {
            Job::Zip => pack_code(volume, &keep, out, report).and_then(json),
            Job::Summarise => json(summarise_code(volume, &keep)?),
            Job::Save { version, parent } => {
                json(versions::save(volume, &keep, version, parent.as_ref(), report)?)
            }
            Job::Restore { from, to } => json(versions::restore(volume, &from, &to, report)?),
            Job::Diff { from, to } => json(versions::diff(volume, from.as_ref(), &to)?),
            Job::Prune { keep } => versions::prune(volume, &keep).and_then(json),
        },
    }
}

fn json(done: impl Serialize) -> Result<Value> {
    serde_json::to_value(done).or_internal("encoding a worker's report")
}

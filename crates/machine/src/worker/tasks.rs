//! What a worker does, once it is confined.

use std::{fs::File, io::Write, os::fd::BorrowedFd};

use sablon_protocol::{
    OrInternal, Result,
    archive::{Contents, Progress, Reading, Unpacked},
    code::{Copied, Job},
};
use sablon_workspace::{
    Damage, dev_server, import, infer_install, pack, pack_code, summarise_code, uncommittable,
    unpack, unpack_code, versions,
};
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
    match (task, zip) {
        (Task::Pack { keep }, _) => {
            json(Unpacked { contents: pack(volume, &keep, out, report)?, lost: Vec::new() })
        }
        (Task::Unpack { reading }, zip) => {
            let damage = if reading == Reading::Salvage { Damage::Salvage } else { Damage::Refuse };
            json(zip.map(|zip| unpack(&zip, volume, damage, report)).transpose()?)
        }
        (Task::Code { job, keep, .. }, zip) => {
            let imported = match (&job, zip) {
                (_, None) => None,
                (Job::Copy, Some(zip)) => Some(import(&zip, volume, report)?),
                (_, Some(zip)) => unpack_code(&zip, volume, report).map(|()| None)?,
            };
            match job {
                Job::Zip => pack_code(volume, &keep, out, report).and_then(json),
                Job::Summarise => json(summarise_code(volume, &keep)?),
                Job::ListUncommittable => json(uncommittable(volume, &keep)?),
                Job::Save { version, parent, anyway } => {
                    json(versions::save(volume, &keep, version, parent.as_ref(), anyway, report)?)
                }
                Job::Restore { from, to, undone } => {
                    json(versions::restore(volume, &from, &to, &undone, report)?)
                }
                Job::Diff { from, to } => json(versions::diff(volume, from.as_ref(), &to)?),
                Job::Prune { keep } => versions::prune(volume, &keep).and_then(json),
                Job::Copy => json(copied(volume, imported, pack(volume, &keep, out, report)?)),
            }
        }
    }
}

fn copied(volume: BorrowedFd, imported: Option<Contents>, contents: Contents) -> Copied {
    let lacking = imported.map_or_else(|| infer_install(volume), |imported| imported.install);
    let installs = lacking.into_iter().chain(contents.install.clone()).collect();
    Copied { contents, installs, dev_server: dev_server(volume), versions: versions::list(volume) }
}

fn json(done: impl Serialize) -> Result<Value> {
    serde_json::to_value(done).or_internal("encoding a worker's report")
}

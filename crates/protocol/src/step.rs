//! Names the steps of transitions, so that tests can make each one fail or crash. A release build
//! has none of this.

use std::{
    env,
    fs::{self, File},
    io::Write,
    path::Path,
};

use rustix::process::{Signal, getpid, kill_process};

use crate::{Code, Result};

/// With `SABLON_FAULTS` set to a folder, each step is added to `seen` there. A file `STEP.fail` or
/// `STEP.crash` is removed and obeyed.
pub fn step(name: &str) -> Result<()> {
    let Some(folder) = cfg!(debug_assertions).then(|| env::var_os("SABLON_FAULTS")).flatten()
    else {
        return Ok(());
    };
    let folder = Path::new(&folder);
    if let Ok(mut seen) = File::options().append(true).open(folder.join("seen")) {
        _ = seen.write_all(format!("{name}\n").as_bytes());
    }
    let is_ordered = |fault| fs::remove_file(folder.join(format!("{name}.{fault}"))).is_ok();
    if is_ordered("crash") {
        _ = kill_process(getpid(), Signal::KILL);
    }
    match is_ordered("fail") {
        true => Err(Code::MachineUnavailable.because(format!("A fault was injected at {name}."))),
        false => Ok(()),
    }
}

//! `sablon purge`: ends the instance and its sandboxes, and undoes its changes to the host.

use std::{fs::File, io::Write, path::Path, time::Duration};

use anyhow::{Context, Result};
use rustix::process::{Signal, kill_process};
use sablon_machine::Paths;
use sablon_sandboxes::Sandboxes;

use super::{account, data_dir, server};
use crate::settings::Settings;

pub(super) fn run(settings: &Settings) -> Result<()> {
    let dir = &settings.data_dir;
    let paths = Paths::of(dir).with_context(|| format!("cannot find {}", dir.display()))?;
    // The folder may have been removed while its sandboxes ran.
    let _lock =
        dir.exists().then(|| end_serving(dir, settings.front.shutdown_timeout)).transpose()?;
    let stopped = crate::on_one_thread(sablon_machine::purge(&paths))?;

    if data_dir::database(dir).exists() {
        // As the server, whose files these are.
        let database = account::assume(account::find_or_make()?, &paths)?;
        crate::on_one_thread(async {
            Ok(Sandboxes::record_purge(&server::open_store(&database).await?).await?)
        })?;
    }
    let sandboxes = if stopped == 1 { "sandbox" } else { "sandboxes" };
    _ = writeln!(
        std::io::stdout(),
        "Stopped {stopped} {sandboxes} and undid Sablon's changes to the host. \
         The data in {} is untouched.",
        dir.display()
    );
    Ok(())
}

fn end_serving(dir: &Path, patience: Duration) -> Result<File> {
    // A moment's patience, so that a pid is signalled only if its process still holds the lock.
    if let Some(lock) = data_dir::lock(dir, Duration::from_millis(300))? {
        return Ok(lock);
    }
    if let Some(serve) = data_dir::lock_holder(dir) {
        _ = kill_process(serve, Signal::TERM);
    }
    data_dir::lock(dir, patience + Duration::from_secs(30))?.context("`sablon serve` did not stop")
}

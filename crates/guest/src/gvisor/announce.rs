//! gVisor's inotify knows only of what is done inside, and a version is restored from outside.

use std::{
    fs::{self, Metadata},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    sync::LazyLock,
    time::{Duration, SystemTime},
};

use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, UTIME_OMIT, utimensat};
use sablon_protocol::{Result, guest::WORKSPACE};
use tokio::sync::watch;

use crate::{files::is_made_by_tools, threads::on_thread};

/// Covers the request's way here, and the coarse clock of the file system.
const MARGIN: Duration = Duration::from_millis(500);

/// Tells our own watchers to look at everything again.
pub(crate) static ANNOUNCED: LazyLock<watch::Sender<()>> = LazyLock::new(Default::default);

/// Gives each file and folder that has changed the time that it has, which watchers see as a write.
pub(crate) async fn announce(within: Duration) -> Result<()> {
    if !*super::IS_KERNEL {
        return Ok(());
    }
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let since = now.saturating_sub(within + MARGIN);
    on_thread(move || {
        let mut waiting = vec![PathBuf::from(WORKSPACE)];
        while let Some(path) = waiting.pop() {
            let Ok(found) = path.symlink_metadata() else { continue };
            if Duration::new(found.ctime() as u64, found.ctime_nsec() as u32) >= since {
                touch(&path, &found);
            }
            if found.is_dir() && !is_made_by_tools(&path) {
                waiting
                    .extend(fs::read_dir(path).into_iter().flatten().flatten().map(|it| it.path()));
            }
        }
        ANNOUNCED.send_replace(());
        Ok(())
    })
    .await
}

fn touch(path: &Path, found: &Metadata) {
    let times = Timestamps {
        last_access: Timespec { tv_sec: 0, tv_nsec: UTIME_OMIT },
        last_modification: Timespec { tv_sec: found.mtime(), tv_nsec: found.mtime_nsec() },
    };
    let _ = utimensat(CWD, path, &times, AtFlags::SYMLINK_NOFOLLOW);
}

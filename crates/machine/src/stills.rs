//! A volume as it is at one instant, for `sablon backup`, which runs beside the machine or without it.

use std::{
    fs::{self, File},
    io,
    os::unix::fs::MetadataExt,
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use sablon_protocol::{Code, Id, machine::Request, wire};
use tokio::time::sleep;

use crate::{Paths, paths, volume};

/// Long enough for a machine to start again, or for a volume to be unmounted.
const PATIENCE: Duration = Duration::from_secs(20);

impl Paths {
    fn volume(&self, sandbox: &Id) -> PathBuf {
        self.volumes().join(volume::file_name(sandbox))
    }

    /// Whether any container of this instance may still be alive.
    pub fn has_containers(&self) -> io::Result<bool> {
        Ok(!paths::entries(&self.containers())?.is_empty())
    }

    /// What `image` holds, in a file that nothing changes for as long as it is open. `image` was
    /// the sandbox's volume when it was opened, and may have been erased or replaced since.
    pub async fn still_of(&self, sandbox: &Id, image: File) -> Result<File> {
        let (inode, began) = (image.metadata()?.ino(), Instant::now());
        let is_in_place = || fs::metadata(self.volume(sandbox)).is_ok_and(|it| it.ino() == inode);
        loop {
            // A lock would keep the sandbox from starting while a slow reader takes the backup.
            if is_in_place()
                && let Some(copy) = self.ask_for_copy(sandbox).await?
                && is_in_place()
            {
                return Ok(copy);
            }
            if image.try_lock().is_ok() {
                return Ok(image);
            }
            if began.elapsed() > PATIENCE {
                bail!(
                    "a sandbox is running, and no Sablon of this version serves it. Start or \
                     restart `sablon serve`, or end the sandboxes with `sablon purge --yes`"
                );
            }
            sleep(Duration::from_millis(50)).await;
        }
    }

    /// None if there is no machine, or no such volume.
    async fn ask_for_copy(&self, sandbox: &Id) -> Result<Option<File>> {
        let request = Request::LendCopy { sandbox: sandbox.clone() };
        match wire::call::<String>(&self.sockets().machine(), &request).await {
            Ok((Ok(name), _until_it_is_open)) => {
                Ok(paths::if_present(File::open(self.volumes().join(name)))?)
            }
            Ok((Err(error), _)) if error.code != Code::NotFound => {
                Err(error).context("cannot copy a volume")
            }
            _ => Ok(None),
        }
    }
}

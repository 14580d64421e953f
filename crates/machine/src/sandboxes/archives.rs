//! Has a worker work on a volume, or unzip into a new one. It speaks to the server itself, on
//! the request's connection, so no byte of a user's passes through this process.

use std::{os::fd::AsFd, process::Stdio, sync::Arc, time::Duration};

use anyhow::{Result, bail};
use sablon_protocol::{Error, Id, archive::Reading, machine::Files, step, wire::Writer};
use tokio::{io::AsyncWriteExt, process::Command, time::sleep};

use crate::{
    host::Host,
    pressure::no_room,
    program::{blocking, release},
    sandboxes::Sandboxes,
    slots::Slot,
    volume::Volume,
    worker::{Job, Task},
};

impl Sandboxes {
    /// Holds nothing up: the sandbox may be resumed, or even erased, meanwhile.
    pub(crate) async fn work_on(
        &self,
        sandbox: Id,
        files: Files,
        disk_mb: u32,
        task: Task,
        server: &mut Writer,
    ) -> Result<()> {
        self.unmount_if_damaged(&sandbox).await?;
        let (host, takes_a_zip) = (self.host.clone(), task.takes_a_zip());
        // A mount keeps its draft for as long as it is needed.
        let volume = blocking(move || match host.volumes.exists(&sandbox)? {
            _ if takes_a_zip => Ok(host.volumes.empty_draft(disk_mb)?.0),
            true => host.volumes.mount(&sandbox),
            false => host.volumes.mount_draft(&host.volumes.first_draft(&files, disk_mb)?),
        });
        let volume = volume.await?;
        let worked = work(&self.host, &volume, task, server).await;
        release(volume).await;
        worked.map(drop)
    }

    /// The sandbox's volume is replaced only by one that is whole and on disk.
    pub(crate) async fn unpack(
        &self,
        sandbox: Id,
        disk_mb: u32,
        reading: Reading,
        sets_volume_aside: bool,
        server: &mut Writer,
    ) -> Result<()> {
        let mut held = self.hold(&sandbox).await;
        held.kill().await?;
        let host = self.host.clone();
        let (volume, draft) = blocking(move || host.volumes.empty_draft(disk_mb)).await?;
        let is_whole = tokio::select! {
            is_whole = work(&self.host, &volume, Task::Unpack { reading }, server) => is_whole?,
            Err(error) = write_behind(&volume) => return Err(error),
        };
        if !is_whole {
            release(volume).await;
            return Ok(());
        }
        let host = self.host.clone();
        let volume = blocking(move || {
            step("restore-unpacked")?;
            volume.sync()?;
            if sets_volume_aside {
                host.volumes.set_aside(&sandbox)?;
            }
            host.volumes.replace(draft, &sandbox)?;
            step("restore-volume-replaced")?;
            Ok(volume)
        });
        held.volume = Some(volume.await?);
        Ok(server.message(&Ok::<_, Error>(())).await?)
    }
}

/// Keeps the disk busy while files are unpacked, so that little is left for the last sync.
async fn write_behind(volume: &Arc<Volume>) -> Result<()> {
    loop {
        sleep(Duration::from_millis(20)).await;
        let volume = volume.clone();
        blocking(move || volume.sync()).await?;
    }
}

fn is_about_logs(variable: &std::ffi::OsStr) -> bool {
    variable == "SABLON_LOG" || variable == "SABLON_LOG_FORMAT"
}

/// Says whether it succeeded. If not, the worker has told the server why.
async fn work(host: &Host, volume: &Volume, task: Task, server: &mut Writer) -> Result<bool> {
    let claim = Id::random();
    let slot = Slot::claim(&host.paths, &claim)?;
    let fills_the_disk = task.takes_a_zip();
    let run = async {
        server.message(&Ok::<_, Error>(())).await?;
        let mut worker = Command::new("/proc/self/exe")
            .arg0("sablon")
            .arg("worker")
            .env_clear()
            .envs(std::env::vars_os().filter(|(name, _)| is_about_logs(name)))
            .stdin(Stdio::piped())
            .stdout(server.as_fd().try_clone_to_owned()?)
            .kill_on_drop(true)
            .spawn()?;
        if let Some(mut orders) = worker.stdin.take() {
            orders
                .write_all(&serde_json::to_vec(&Job { device: volume.device, slot, task })?)
                .await?;
        }
        let mut is_disk_full = host.is_disk_full.subscribe();
        tokio::select! {
            status = worker.wait() => Ok(status?.success()),
            _ = is_disk_full.wait_for(|is_full| *is_full), if fills_the_disk => bail!(no_room()),
        }
    };
    let outcome = run.await;
    slot.release(&host.paths, &claim).and(outcome)
}

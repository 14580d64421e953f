//! The process that reads and writes users' files and zips. Before it touches either it confines
//! itself to one volume, with a range of ids of its own and no network.

mod tasks;

use std::{
    fs::File,
    io::{self, BufWriter, Write},
    mem::ManuallyDrop,
    os::{
        fd::{AsFd, OwnedFd},
        unix::net::UnixStream,
    },
    process::ExitCode,
    time::Duration,
};

use anyhow::{Context, Result};
use rustix::{
    fs::{Mode, OFlags, open},
    process::{chroot, fchdir},
    thread::{
        CapabilitySet, CapabilitySets, Gid, Uid, move_into_link_name_space, set_capabilities,
        set_no_new_privs, set_thread_groups, set_thread_res_gid, set_thread_res_uid,
    },
};
use sablon_protocol::{
    Error, OrInternal,
    archive::{Progress, Reading, Report},
    code,
    wire::{self, Connection},
};
use serde::{Deserialize, Serialize};
use tokio::{
    sync::{mpsc, watch},
    time::{MissedTickBehavior, interval},
};

use crate::{
    container::{Namespaces, map_ids},
    slots::Slot,
    volume::detached_mount,
};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
const CHUNK: usize = 256 << 10;

#[derive(Serialize, Deserialize)]
pub(crate) struct Job {
    pub(crate) device: u32,
    pub(crate) slot: Slot,
    pub(crate) task: Task,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Task {
    Pack {
        keep: Vec<String>,
    },
    Unpack {
        reading: Reading,
    },
    /// The volume of files that are archived is empty, and the archive is passed.
    Code {
        job: code::Job,
        keep: Vec<String>,
        is_archived: bool,
    },
}

impl Task {
    pub(crate) fn takes_a_zip(&self) -> bool {
        matches!(self, Self::Unpack { .. } | Self::Code { is_archived: true, .. })
    }
}

/// Its job comes on standard input, and its standard output is the server's connection.
pub fn run() -> Result<ExitCode> {
    let job: Job = serde_json::from_reader(io::stdin()).context("only the machine runs this")?;
    let server = UnixStream::from(io::stdout().as_fd().try_clone_to_owned()?);
    let _mount = confine(&job).context("cannot confine a worker")?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let succeeded = runtime.block_on(serve(job.task, server));
    // The server hangs up to cancel, and the work is not waited for.
    runtime.shutdown_background();
    Ok(if succeeded.unwrap_or(false) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The process must have one thread.
fn confine(job: &Job) -> Result<OwnedFd> {
    let namespaces = Namespaces::new(job.slot)?;
    let mount = detached_mount(job.device)?;
    map_ids(&mount, namespaces.user.as_fd())?;
    fchdir(&mount)?;
    chroot(".")?;
    set_thread_groups(&[])?;
    move_into_link_name_space(namespaces.network.as_fd(), None)?;
    move_into_link_name_space(namespaces.user.as_fd(), None)?;
    set_thread_res_gid(Gid::ROOT, Gid::ROOT, Gid::ROOT)?;
    set_thread_res_uid(Uid::ROOT, Uid::ROOT, Uid::ROOT)?;
    let over_files = CapabilitySet::CHOWN
        | CapabilitySet::DAC_OVERRIDE
        | CapabilitySet::FOWNER
        | CapabilitySet::FSETID
        | CapabilitySet::SETFCAP;
    let (effective, permitted, inheritable) = (over_files, over_files, CapabilitySet::empty());
    set_capabilities(None, CapabilitySets { effective, permitted, inheritable })?;
    set_no_new_privs(true)?;
    Ok(mount)
}

async fn serve(task: Task, server: UnixStream) -> io::Result<bool> {
    let server = tokio::net::UnixStream::from_std(server)?;
    let volume = open("/", OFlags::DIRECTORY, Mode::empty())?;
    let (out, mut chunks) = mpsc::channel(8);
    let (report, mut progress) = watch::channel(Progress::default());
    let report = move |now| _ = report.send_replace(now);
    let zip = match task.takes_a_zip() {
        true => Some(File::from(wire::receive_descriptor(&server).await?)),
        false => None,
    };
    let must_finish = matches!(task, Task::Code { job: code::Job::Restore { .. }, .. });
    let work = tokio::task::spawn_blocking(move || {
        let mut out = BufWriter::with_capacity(CHUNK, Chunks(out));
        let done = tasks::perform(task, volume.as_fd(), zip, &mut out, &report)?;
        out.flush().or_internal("sending a zip").map(|()| done)
    });

    let Connection { mut reader, writer } = Connection::new(server);
    // Dropping it would shut the socket, on which the machine has the last word.
    let mut writer = ManuallyDrop::new(writer);
    let mut ticks = interval(PROGRESS_INTERVAL);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let relay = async {
        loop {
            tokio::select! {
                chunk = chunks.recv() => match chunk {
                    Some(chunk) => writer.data(&chunk).await?,
                    None => return io::Result::Ok(true),
                },
                _ = ticks.tick() => if progress.has_changed().unwrap_or(false) {
                    let now = *progress.borrow_and_update();
                    writer.message(&Ok::<_, Error>(Report::<()>::Progress(now))).await?;
                },
                _ = reader.frame() => return Ok(false),
            }
        }
    };
    if !relay.await.unwrap_or(false) && !must_finish {
        return Ok(false);
    }
    let outcome = work.await?;
    let succeeded = outcome.is_ok();
    writer.message(&outcome.map(Report::Done)).await?;
    Ok(succeeded)
}

struct Chunks(mpsc::Sender<Vec<u8>>);

impl Write for Chunks {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.blocking_send(bytes.to_vec()).map_err(|_| io::ErrorKind::BrokenPipe)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

//! Makes a container, and leaves nothing behind if that fails.

use std::{
    fs::{self, File},
    os::fd::{AsFd, OwnedFd},
    process::Command,
    sync::Arc,
    thread,
};

use anyhow::{Context, Result};
use rustix::thread::move_into_link_name_space;
use sablon_protocol::{
    Id,
    machine::{Kernel, Shape},
    random_bytes,
};
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::{
    Container, Record, gvisor, namespaces::Namespaces, oci, remove_traces, rootfs, runtime,
};
use crate::{
    cgroup::Cgroup,
    host::Host,
    paths,
    program::{self, blocking},
    slots::Slot,
    volume::Volume,
};

impl Container {
    pub(crate) async fn launch(
        host: &Arc<Host>,
        shape: &Shape,
        volume: &Arc<Volume>,
        data: Option<&Arc<Volume>>,
        cancel: &CancellationToken,
    ) -> Result<Self> {
        let id = Id::random();
        let slot = Slot::claim(&host.paths, &id)?;
        let launched =
            run(host, &id, slot, shape, volume, data.cloned(), cancel).await.and_then(|pid| {
                let data = shape.fittings.data_of.clone().zip(data.map(|data| data.device));
                let record =
                    Record { pid, slot, volume_device: volume.device, data, identity: None };
                Self::attach(&host.paths, id.clone(), record)
            });
        if launched.is_err() {
            remove_traces(&host.paths, &id).await?;
            slot.release(&host.paths, &id)?;
        }
        launched
    }
}

/// Returns the guest's pid.
async fn run(
    host: &Arc<Host>,
    id: &Id,
    slot: Slot,
    shape: &Shape,
    volume: &Arc<Volume>,
    data: Option<Arc<Volume>>,
    cancel: &CancellationToken,
) -> Result<i32> {
    let images = host.stack(shape)?;
    let namespaces = blocking(move || Namespaces::new(slot)).await?;
    host.network.plug(slot.0, namespaces.network.as_fd()).await?;

    let bundle = host.paths.bundle(id);
    paths::make_dir(&bundle, 0o711)?;
    let env = images[0].env.iter().chain(&host.platform.env);
    let cgroup = Cgroup::of(&host.paths, id);
    let mut config = oci::config(&bundle, slot, &namespaces, &cgroup, shape, env);
    let (socket, kernel) = (host.paths.sockets().guest(id), host.kernel());
    let listener: OwnedFd = match kernel {
        Kernel::Host => paths::listen(&socket)?.into(),
        Kernel::Gvisor => {
            gvisor::adapt(&mut config, &shape.fittings);
            gvisor::open_ports(&namespaces.network, slot)?;
            paths::receive_at(&socket)?.into()
        }
    };
    fs::write(bundle.join("config.json"), config.to_string())?;

    // The mounts are made in a namespace that this thread has to itself, and that the runtime
    // copies. So the host never sees them, and no container pays for another's.
    let (host, id, volume, cancel) = (host.clone(), id.clone(), volume.clone(), cancel.clone());
    let ((done, pid), keeps_layer) = (oneshot::channel(), shape.fittings.keeps_layer);
    thread::Builder::new().spawn(move || {
        let images = images.iter().rev().map(|image| image.rootfs.as_path());
        let layers: Vec<_> = [host.platform.layer.as_path()].into_iter().chain(images).collect();
        let staged = rootfs::stage(
            &bundle,
            &layers,
            &volume,
            data.as_deref(),
            slot,
            namespaces.user.as_fd(),
            keeps_layer,
        );
        let staged = staged.context("cannot mount the container's files");
        let guest = staged.and_then(|()| runtime::run(&host, &id, listener, &cancel));
        if let Ok(guest) = guest {
            // The container works without either.
            _ = volume.take_on_ballast();
            if kernel == Kernel::Host {
                _ = scatter_pids(guest).inspect_err(|error| tracing::debug!("{error:#}"));
            }
        }
        _ = done.send(guest);
        drop(namespaces);
    })?;
    pid.await?
}

/// Makes the container's process ids begin anywhere. Were they the same each time, a pid file left
/// by the last container would name a live process, and PostgreSQL for one would refuse to start.
/// The calling thread's children are in the container from then on, where nothing runs yet.
fn scatter_pids(guest: i32) -> Result<()> {
    let most: u32 = fs::read_to_string("/proc/sys/kernel/pid_max")?.trim().parse()?;
    let last = u32::from_ne_bytes(random_bytes()) % most.min(1_000_000);
    move_into_link_name_space(File::open(format!("/proc/{guest}/ns/pid"))?.as_fd(), None)?;
    let set = format!("echo {last} >/proc/sys/kernel/ns_last_pid");
    program::run(Command::new("/bin/sh").args(["-c", &set]).env_clear())
}

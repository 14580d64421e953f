//! PID 1 of every sandbox. It serves [`sablon_protocol::guest`] on the socket that it inherits.
//!
//! It is linked statically, so that it runs in any image. One thread does everything but file
//! work, and sleeps while nothing happens.

mod account;
mod errors;
mod files;
mod gvisor;
mod launch;
mod network;
mod processes;
mod readiness;
mod requests;
mod services;
mod threads;
mod users;

use std::{
    io,
    os::fd::{FromRawFd, OwnedFd},
    process::ExitCode,
    rc::Rc,
    time::Duration,
};

use rustix::{
    fs::Mode,
    io::{Errno, FdFlags, fcntl_setfd, ioctl_fionbio},
    process::{Pid, WaitOptions, getpid, umask, wait},
};
use sablon_protocol::{guest::LISTENER_FD, wire::receive_descriptor};
use tokio::{
    net::{UnixListener, UnixStream},
    signal::unix::{SignalKind, signal},
    task::spawn_local,
};

use crate::{gvisor::sudo, requests::Guest};

/// Out of descriptors or memory, callers wait in the backlog for this long.
const ACCEPT_AGAIN: Duration = Duration::from_millis(50);

fn main() -> ExitCode {
    if sudo::caller::is_wanted() {
        return sudo::caller::run();
    }
    // Anywhere else it would edit the host's accounts and signal the host's processes.
    if getpid() != Pid::INIT {
        eprintln!("The guest runs only as PID 1 of a sandbox.");
        return ExitCode::FAILURE;
    }
    match inherited_listener().and_then(run) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("The guest cannot run: {error}");
            ExitCode::FAILURE
        }
    }
}

#[allow(unsafe_code)]
fn inherited_listener() -> io::Result<OwnedFd> {
    // SAFETY: the machine passes this descriptor, and nothing has been opened yet.
    let listener = unsafe { OwnedFd::from_raw_fd(LISTENER_FD) };
    fcntl_setfd(&listener, FdFlags::CLOEXEC)?;
    ioctl_fionbio(&listener, true)?;
    Ok(listener)
}

#[tokio::main(flavor = "local")]
async fn run(listener: OwnedFd) -> io::Result<()> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut child_ended = signal(SignalKind::child())?;
    umask(Mode::from_raw_mode(0o022));
    account::ensure();
    let guest = Rc::new(Guest::new());
    if *gvisor::IS_KERNEL {
        gvisor::disclaim_attributes();
        // The link is there already if the layer was kept.
        let _ = sudo::offer(guest.launcher.clone());
        let deliveries = UnixStream::from_std(listener.into())?;
        spawn_local(accept(async move || take_delivery(&deliveries).await, guest.clone()));
    } else {
        let listener = UnixListener::from_std(listener.into())?;
        spawn_local(accept(async move || Ok(listener.accept().await?.0), guest.clone()));
    }

    loop {
        tokio::select! {
            _ = child_ended.recv() => reap(),
            _ = terminate.recv() => break,
        };
    }

    guest.processes.interrupt();
    guest.launcher.close();
    while reap() == Children::Remain {
        child_ended.recv().await;
    }
    guest.services.finish_logs().await;
    Ok(())
}

async fn accept(next: impl AsyncFn() -> io::Result<UnixStream>, guest: Rc<Guest>) {
    loop {
        match next().await {
            Ok(stream) => drop(spawn_local(guest.clone().serve(stream))),
            Err(_) => tokio::time::sleep(ACCEPT_AGAIN).await,
        }
    }
}

async fn take_delivery(deliveries: &UnixStream) -> io::Result<UnixStream> {
    let connection = receive_descriptor(deliveries).await?;
    ioctl_fionbio(&connection, true)?;
    UnixStream::from_std(connection.into())
}

#[derive(PartialEq)]
enum Children {
    Remain,
    None,
}

/// Nobody needs these statuses: keepers report through their pipes.
fn reap() -> Children {
    loop {
        match wait(WaitOptions::NOHANG) {
            Ok(Some(_)) | Err(Errno::INTR) => {}
            Ok(None) => return Children::Remain,
            Err(_) => return Children::None,
        }
    }
}

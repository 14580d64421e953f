//! PID 1 of every sandbox. It serves [`sablon_protocol::guest`] on the socket that it inherits.
//!
//! It is linked statically, so that it runs in any image. One thread does everything but file
//! work, and sleeps while nothing happens.

mod account;
mod errors;
mod files;
mod launch;
mod network;
mod processes;
mod readiness;
mod requests;
mod services;
mod threads;
mod users;

use std::{io, os::fd::FromRawFd, process::ExitCode, rc::Rc, time::Duration};

use rustix::{
    fs::Mode,
    io::{Errno, FdFlags, fcntl_setfd},
    process::{Pid, WaitOptions, getpid, umask, wait},
};
use sablon_protocol::guest::LISTENER_FD;
use tokio::{
    net::UnixListener,
    signal::unix::{SignalKind, signal},
    task::spawn_local,
};

use crate::requests::Guest;

fn main() -> ExitCode {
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
fn inherited_listener() -> io::Result<std::os::unix::net::UnixListener> {
    // SAFETY: the machine passes this descriptor, and nothing has been opened yet.
    let listener = unsafe { std::os::unix::net::UnixListener::from_raw_fd(LISTENER_FD) };
    fcntl_setfd(&listener, FdFlags::CLOEXEC)?;
    listener.set_nonblocking(true)?;
    Ok(listener)
}

#[tokio::main(flavor = "local")]
async fn run(listener: std::os::unix::net::UnixListener) -> io::Result<()> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut child_ended = signal(SignalKind::child())?;
    umask(Mode::from_raw_mode(0o022));
    account::ensure();
    let guest = Rc::new(Guest::new());
    spawn_local(accept(UnixListener::from_std(listener)?, guest.clone()));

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

async fn accept(listener: UnixListener, guest: Rc<Guest>) {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => drop(spawn_local(guest.clone().serve(stream))),
            // Out of descriptors or memory. Callers wait in the backlog meanwhile.
            Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
        }
    }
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

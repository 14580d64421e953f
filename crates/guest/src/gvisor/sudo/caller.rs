//! What the guest's binary does when it is run as `sudo`.

use std::{
    env,
    ffi::CString,
    io::{self, Read},
    os::unix::{ffi::OsStringExt, net::UnixStream, process::CommandExt},
    path::Path,
    process::{Command, ExitCode},
};

use rustix::{
    process::{geteuid, setsid},
    stdio::{dup2_stderr, dup2_stdin, dup2_stdout, stderr, stdin, stdout},
};
use sablon_protocol::wire::Connection;
use tokio::{
    signal::unix::{SignalKind, signal},
    sync::mpsc,
    task::spawn_local,
};

use super::{Order, Outcome, REAL, SOCKET};

const PASSED_ON: [i32; 7] = {
    use libc::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGWINCH};
    [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGWINCH]
};

pub(crate) fn is_wanted() -> bool {
    env::args_os().next().is_some_and(|name| Path::new(&name).ends_with("sudo"))
}

pub(crate) fn run() -> ExitCode {
    // Root needs no help, and a layer that was kept may have moved to another kernel.
    let outcome = match (!geteuid().is_root()).then(|| UnixStream::connect(SOCKET)) {
        Some(Ok(guest)) => ask(&guest).inspect(|outcome| {
            if outcome.has_left_processes {
                stand_in_for_them(guest);
            }
        }),
        _ => Err(Command::new(REAL).args(env::args_os().skip(1)).exec()),
    };
    outcome.map(|outcome| ExitCode::from(outcome.exit_code as u8)).unwrap_or_else(|error| {
        eprintln!("sudo: the command could not be run: {error}");
        ExitCode::FAILURE
    })
}

#[tokio::main(flavor = "local")]
async fn ask(guest: &UnixStream) -> io::Result<Outcome> {
    let (arrived, mut signals) = mpsc::unbounded_channel();
    for number in PASSED_ON {
        let (mut signal, arrived) = (signal(SignalKind::from_raw(number))?, arrived.clone());
        spawn_local(async move {
            while signal.recv().await.is_some() && arrived.send(number).is_ok() {}
        });
    }
    guest.set_nonblocking(true)?;
    let connection = Connection::new(tokio::net::UnixStream::from_std(guest.try_clone()?)?);
    let Connection { mut reader, writer } = connection;
    // Dropping it would hang up.
    let mut writer = std::mem::ManuallyDrop::new(writer);
    for stream in [stdin(), stdout(), stderr()] {
        writer.descriptor(stream).await?;
    }
    let folder =
        CString::new(env::current_dir().unwrap_or("/".into()).into_os_string().into_vec())?;
    let (arguments, env) = (env::args_os().skip(1).collect(), env::vars_os().collect());
    writer.message(&Order { arguments, env, folder }).await?;
    loop {
        tokio::select! {
            outcome = reader.message() => return outcome,
            Some(number) = signals.recv() => drop(writer.message(&number).await),
        }
    }
}

/// Leaves a process that holds the line for as long as they run, and whose death is theirs.
#[allow(unsafe_code)]
fn stand_in_for_them(mut guest: UnixStream) {
    // SAFETY: this process has one thread.
    if unsafe { libc::fork() } != 0 {
        return;
    }
    // Whoever reads the caller's streams is waiting for their end.
    let _ = [dup2_stdin(&guest), dup2_stdout(&guest), dup2_stderr(&guest), setsid().map(drop)];
    // SAFETY: no handler is being installed.
    unsafe { libc::signal(libc::SIGTERM, libc::SIG_DFL) };
    let _ = guest.set_nonblocking(false).and_then(|()| guest.read_exact(&mut [0]));
}

//! Runs the OCI runtime, once for each container.

#![allow(unsafe_code)]

use std::{
    fs, io,
    os::{
        fd::{AsRawFd, OwnedFd},
        unix::process::CommandExt,
    },
    process::{Child, Command, Stdio},
};

use anyhow::{Context, Result, bail, ensure};
use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    process::{
        Pid, PidfdFlags, Resource, Rlimit, Signal, getrlimit, kill_process_group, pidfd_open,
        set_parent_process_death_signal, setrlimit,
    },
};
use sablon_protocol::{Id, guest::LISTENER_FD, machine::Kernel};
use tokio_util::sync::CancellationToken;

use super::gvisor;
use crate::host::Host;

const MAX_OPEN_FILES: u64 = 1 << 18;
const CANCEL_CHECK: Timespec = Timespec { tv_sec: 0, tv_nsec: 50_000_000 };

/// Starts the bundle's container with the guest's socket, and returns the guest's pid.
pub(super) fn run(
    host: &Host,
    id: &Id,
    listener: OwnedFd,
    cancel: &CancellationToken,
) -> Result<i32> {
    let (program, bundle) = (&host.runtime, &host.paths.bundle(id));
    let (flags, pass_listener) = match host.kernel() {
        Kernel::Host => (&[][..], "--preserve-fds=1".into()),
        Kernel::Gvisor => (gvisor::FLAGS, format!("--pass-fd={LISTENER_FD}:{LISTENER_FD}")),
    };
    let mut command = Command::new(program);
    // Its state is in the bundle, and goes with it. The guest inherits its standard streams.
    command
        .arg("--root")
        .arg(bundle.join("state"))
        .args(flags)
        .args(["--log=runtime.log", "run", "--detach", &pass_listener, "--pid-file=pid"])
        .arg(id.as_str())
        .current_dir(bundle)
        .env_remove("NOTIFY_SOCKET")
        .env_remove("LISTEN_FDS")
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0);
    let listener = listener.as_raw_fd();
    // SAFETY: the closure makes only system calls, which is safe between fork and exec. The copy
    // that `dup2` makes stays open across exec; the listener is never descriptor 3 already.
    unsafe {
        command.pre_exec(move || {
            set_parent_process_death_signal(Some(Signal::KILL))?;
            limit_resources()?;
            match libc::dup2(listener, LISTENER_FD) {
                -1 => Err(io::Error::last_os_error()),
                _ => Ok(()),
            }
        })
    };
    let mut runtime =
        command.spawn().with_context(|| format!("cannot run {}", program.display()))?;

    if let Err(error) = wait(&runtime, cancel) {
        _ = kill_process_group(Pid::from_child(&runtime), Signal::KILL);
        runtime.wait()?;
        return Err(error);
    }
    let status = runtime.wait()?;
    if !status.success() {
        let log = fs::read_to_string(bundle.join("runtime.log")).unwrap_or_default();
        bail!("{} ended with {status}: {}", program.display(), log.trim());
    }
    Ok(fs::read_to_string(bundle.join("pid"))?.trim().parse()?)
}

/// The container inherits these. In its configuration they would take `CAP_SYS_RESOURCE`, which
/// root lacks on some hosts.
fn limit_resources() -> rustix::io::Result<()> {
    let exactly = |limit| Rlimit { current: Some(limit), maximum: Some(limit) };
    let ours = getrlimit(Resource::Nofile).maximum.unwrap_or(u64::MAX);
    setrlimit(Resource::Nofile, exactly(ours.min(MAX_OPEN_FILES)))?;
    // The kernel takes 1, and only 1, to mean that no core is piped to a handler on the host.
    setrlimit(Resource::Core, exactly(1)).or_else(|_| setrlimit(Resource::Core, exactly(0)))
}

fn wait(runtime: &Child, cancel: &CancellationToken) -> Result<()> {
    let exit = pidfd_open(Pid::from_child(runtime), PidfdFlags::empty())?;
    let has_ended = || poll(&mut [PollFd::new(&exit, PollFlags::IN)], Some(&CANCEL_CHECK)) == Ok(1);
    while !has_ended() {
        ensure!(!cancel.is_cancelled(), "the runtime had not finished when the start was given up");
    }
    Ok(())
}

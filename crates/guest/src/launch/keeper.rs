//! The keeper: a small process between the guest and each shell that it starts.
//!
//! ```text
//! guest ── keeper (root) ─┬─ shell (user) ── its children
//!                         └─ orphans, however they detached themselves
//! ```
//!
//! As a subreaper it inherits the shell's orphans, so all that a command started is exactly the
//! keeper's descendants. It writes the shell's pid to a pipe, later the shell's exit code, and
//! closes the pipe by exiting once it has no descendant left.
//!
//! It is a fork that never calls `exec`, so this code makes system calls and allocates nothing.

#![allow(unsafe_code)]

use std::{
    ffi::CString,
    fs::File,
    io::{self, PipeReader, PipeWriter},
    mem::MaybeUninit,
    os::unix::process::CommandExt,
    process::Command,
    ptr,
};

use rustix::{
    fs::{Mode, OFlags, open},
    io::{Errno, FdFlags, fcntl_setfd, write},
    process::{
        Gid, Pid, Resource, Rlimit, Uid, WaitOptions, chdir, getpid, getrlimit, ioctl_tiocsctty,
        nice, set_child_subreaper, setrlimit, setsid, wait,
    },
    stdio::{dup2_stdin, stdin},
    thread::{set_name, set_thread_gid, set_thread_groups, set_thread_uid},
};

use super::cgroup;

pub(super) struct Setup {
    pub cwd: CString,
    /// Of the user and the group.
    pub ids: (u32, u32),
    /// A file that the shell inherits.
    pub script: Option<File>,
    pub terminal: bool,
}

/// Returns the keeper's pid and its reports, once the shell runs.
pub(super) fn spawn(mut command: Command, setup: Setup) -> io::Result<(u32, PipeReader)> {
    let (reports, reporter) = io::pipe()?;
    let tasks = *cgroup::USER_TASKS;
    let split = move || {
        set_child_subreaper(Some(getpid()))?;
        // SAFETY: this process has one thread, and both sides go on to make only system calls.
        match unsafe { libc::fork() } {
            -1 => Err(io::Error::last_os_error()),
            0 => Ok(become_user(&setup, tasks)?),
            shell => keep(shell, &reporter),
        }
    };
    // SAFETY: `split` takes no lock and allocates nothing.
    let keeper = unsafe { command.pre_exec(split) }.spawn()?;
    Ok((keeper.id(), reports))
}

fn become_user(setup: &Setup, tasks: Option<u64>) -> Result<(), Errno> {
    setsid()?;
    if setup.terminal {
        ioctl_tiocsctty(stdin())?;
    }
    if let Some(script) = &setup.script {
        fcntl_setfd(script, FdFlags::empty())?;
    }
    yield_to_guest(tasks);
    let (user, group) = setup.ids;
    set_thread_groups(&[Gid::from_raw(group)])?;
    set_thread_gid(Gid::from_raw(group))?;
    set_thread_uid(Uid::from_raw(user))?;
    chdir(&*setup.cwd)
}

/// Lets the guest answer when the sandbox runs short of memory, CPU or processes. A runtime that
/// lacks one of these still runs commands.
fn yield_to_guest(tasks: Option<u64>) {
    let _ = open(c"/proc/self/oom_score_adj", OFlags::WRONLY | OFlags::CLOEXEC, Mode::empty())
        .and_then(|score| write(score, b"500"));
    let _ = nice(10);
    if tasks.is_some() {
        // Only the soft limit: sudo fails if it cannot restore a hard one.
        let _ = setrlimit(Resource::Nproc, Rlimit { current: tasks, ..getrlimit(Resource::Nproc) });
    }
}

fn keep(shell: i32, reporter: &PipeWriter) -> ! {
    let _ = dup2_stdin(reporter);
    let report = |number: i32| write(stdin(), &number.to_ne_bytes());
    let _ = report(shell);
    let mut signals = MaybeUninit::uninit();
    // SAFETY: the set is filled before it is read. The descriptors' owners never run again.
    unsafe {
        libc::sigfillset(signals.as_mut_ptr());
        libc::sigprocmask(libc::SIG_SETMASK, signals.as_ptr(), ptr::null_mut());
        libc::syscall(libc::SYS_close_range, 1, i32::MAX, 0);
    }
    let _ = set_name(c"keeper");
    loop {
        match wait(WaitOptions::empty()) {
            Ok(Some((pid, status))) if Some(pid) == Pid::from_raw(shell) => {
                let signalled = || 128 + status.terminating_signal().unwrap_or(0);
                let _ = report(status.exit_status().unwrap_or_else(signalled));
            }
            Ok(_) | Err(Errno::INTR) => {}
            // SAFETY: `_exit` runs none of the guest's clean-up.
            Err(_) => unsafe { libc::_exit(0) },
        }
    }
}

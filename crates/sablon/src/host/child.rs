//! The line between `sablon serve` and each of its two children.
//!
//! A child's standard output is a socket. Its orders come down it, it says up it that it is ready,
//! and it exits when the socket closes. Its standard input is a descriptor that it is to hold.

use std::{
    ffi::CStr,
    io::{self, BufRead, BufReader, Write},
    os::{
        fd::{AsFd, OwnedFd},
        unix::net::UnixStream,
    },
    process, thread,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Signal, kill_process};
use serde::{Deserialize, Serialize};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt},
    process::Command,
    time::timeout,
};

use super::logs;
use crate::settings::Settings;

const GRACE: Duration = Duration::from_secs(5);

/// Not arguments, which every user of the host can read.
#[derive(Serialize, Deserialize)]
pub(super) struct Orders {
    pub(super) settings: Settings,
    pub(super) admin_token: String,
    pub(super) secret_key: [u8; 32],
}

pub(super) struct Child {
    pub(super) process: tokio::process::Child,
    /// What it said once it was ready.
    pub(super) greeting: String,
    _line: tokio::io::BufReader<tokio::net::UnixStream>,
}

impl Child {
    pub(super) async fn start(role: &str, orders: &Orders, held: impl AsFd) -> Result<Self> {
        let (ours, theirs) = tokio::net::UnixStream::pair()?;
        let theirs = theirs.into_std()?;
        theirs.set_nonblocking(false)?;
        // Still this version of the program, if an upgrade has replaced the file meanwhile.
        let process = Command::new("/proc/self/exe")
            .arg0("sablon")
            .arg(role)
            .env(logs::FORMAT_VARIABLE, orders.settings.log_format.as_str())
            .stdin(held.as_fd().try_clone_to_owned()?)
            .stdout(OwnedFd::from(theirs))
            // Ctrl-C reaches only the parent, which ends its children in order.
            .process_group(0)
            .kill_on_drop(true)
            .spawn()?;
        let mut line = tokio::io::BufReader::new(ours);
        line.write_all(format!("{}\n", serde_json::to_string(orders)?).as_bytes()).await?;
        let mut greeting = String::new();
        _ = line.read_line(&mut greeting).await;
        ensure!(greeting.ends_with('\n'), "the {role} process could not start");
        Ok(Self { process, greeting, _line: line })
    }

    /// It has `patience`, and a little more, to end by itself.
    pub(super) async fn end(mut self, patience: Duration) {
        if let Some(pid) = self.process.id().and_then(|pid| Pid::from_raw(pid as i32)) {
            _ = kill_process(pid, Signal::TERM);
        }
        if timeout(patience + GRACE, self.process.wait()).await.is_err() {
            _ = self.process.kill().await;
        }
    }
}

/// A child's end of the line.
pub(super) struct Parent {
    pub(super) orders: Orders,
    pub(super) held: OwnedFd,
    line: UnixStream,
}

impl Parent {
    pub(super) fn greet(name: &CStr) -> Result<Self> {
        rustix::thread::set_name(name)?;
        let line = UnixStream::from(io::stdout().as_fd().try_clone_to_owned()?);
        let held = io::stdin().as_fd().try_clone_to_owned()?;
        // The programs that we run must inherit neither.
        let nothing = std::fs::File::options().read(true).write(true).open("/dev/null")?;
        rustix::stdio::dup2_stdin(&nothing).and(rustix::stdio::dup2_stdout(&nothing))?;
        let mut orders = String::new();
        BufReader::new(&line).read_line(&mut orders).context("only `sablon serve` runs this")?;
        Ok(Self { orders: serde_json::from_str(&orders)?, held, line })
    }

    /// From now on, this process ends when its parent does.
    pub(super) fn follow(&self) -> io::Result<()> {
        let mut line = self.line.try_clone()?;
        thread::spawn(move || {
            _ = io::copy(&mut line, &mut io::sink());
            process::exit(1);
        });
        Ok(())
    }

    pub(super) fn tell_ready(&self, greeting: &str) -> io::Result<()> {
        writeln!(&self.line, "{greeting}")
    }
}

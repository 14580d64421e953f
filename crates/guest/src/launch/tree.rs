//! A shell and all that descend from it: waiting for them, signalling them and killing them.

use std::{
    collections::{HashMap, HashSet},
    fs,
    future::pending,
    io::{self, Read},
    process::Command,
    time::Duration,
};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use sablon_protocol::api::Exit;
use tokio::{io::AsyncReadExt, net::unix::pipe, sync::watch, task::spawn_local, time::timeout};

use super::{cgroup, keeper};

const KILLED: i32 = 128 + libc::SIGKILL;
const TIMED_OUT: i32 = 124;

pub(crate) struct Tree {
    keeper: Pid,
    pub(crate) shell: Pid,
    memory_kills_before: u64,
    /// The shell's exit code. The sender goes when the last process does.
    code: watch::Receiver<Option<i32>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Member {
    pid: Pid,
    group: Pid,
}

impl Tree {
    pub(super) fn start(command: Command, setup: keeper::Setup) -> io::Result<Self> {
        let memory_kills_before = cgroup::memory_kills();
        let (keeper, mut reports) = keeper::spawn(command, setup)?;
        let mut shell = [0; 4];
        reports.read_exact(&mut shell)?;
        let pid = |raw| Pid::from_raw(raw).ok_or(io::ErrorKind::InvalidData);
        let (keeper, shell) = (pid(keeper.cast_signed())?, pid(i32::from_ne_bytes(shell))?);

        let mut reports = pipe::Receiver::from_owned_fd(reports.into())?;
        let (sender, code) = watch::channel(None);
        spawn_local(async move {
            let mut report = [0; 4];
            while reports.read_exact(&mut report).await.is_ok() {
                sender.send_modify(|code| _ = code.get_or_insert(i32::from_ne_bytes(report)));
            }
            if sender.borrow().is_none() {
                // Somebody killed the keeper. That reads as a kill, so make it one.
                let _ = kill_process_group(shell, Signal::KILL);
            }
        });
        Ok(Self { keeper, shell, memory_kills_before, code })
    }

    /// Waits for the shell alone. Past `limit`, the whole tree is killed.
    pub(crate) async fn exit(&self, limit: Option<Duration>) -> Exit {
        let expired = async {
            match limit {
                Some(limit) => tokio::time::sleep(limit).await,
                None => pending().await,
            }
        };
        let mut code = self.code.clone();
        let (exit_code, timed_out) = tokio::select! {
            biased;
            code = code.wait_for(Option::is_some) => {
                (code.ok().and_then(|code| *code).unwrap_or(KILLED), false)
            }
            () = expired => (TIMED_OUT, true),
        };
        if timed_out {
            self.kill().await;
        }
        let out_of_memory = cgroup::memory_kills() > self.memory_kills_before;
        Exit { exit_code, timed_out, out_of_memory }
    }

    /// Waits until no process is left.
    pub(crate) async fn gone(&self) {
        let mut code = self.code.clone();
        while code.changed().await.is_ok() {}
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.members().is_empty()
    }

    pub(crate) fn has_children(&self) -> bool {
        self.members().iter().any(|member| member.pid != self.shell)
    }

    pub(crate) fn signal_shell_group(&self, signal: Signal) {
        if !self.is_gone() {
            let _ = kill_process_group(self.shell, signal);
        }
    }

    pub(crate) fn signal_all(&self, signal: Signal) {
        for member in self.members() {
            let _ = kill_process(member.pid, signal);
        }
    }

    /// Returns once every process is gone.
    pub(crate) async fn kill(&self) {
        let mut patience = Duration::from_millis(10);
        while !self.is_gone() {
            self.sweep();
            let _ = timeout(patience, self.gone()).await;
            patience = (patience * 2).min(Duration::from_secs(1));
        }
    }

    /// Outruns a fork bomb in two ways. No fork escapes a signal to its whole group. And while the
    /// keeper is stopped the dead are not reaped, so they leave no room for new processes.
    fn sweep(&self) {
        let _ = kill_process(self.keeper, Signal::STOP);
        self.signal_shell_group(Signal::KILL);
        let mut killed = HashSet::new();
        // Bounded, because nothing else is served meanwhile.
        for _ in 0..16 {
            let mut members = self.members();
            members.retain(|member| killed.insert(*member));
            if members.is_empty() {
                break;
            }
            for group in members.iter().map(|member| member.group).collect::<HashSet<_>>() {
                let _ = kill_process_group(group, Signal::KILL);
            }
        }
        let _ = kill_process(self.keeper, Signal::CONT);
    }

    /// From then on its pids may be somebody else's.
    fn is_gone(&self) -> bool {
        self.code.has_changed().is_err()
    }

    fn members(&self) -> Vec<Member> {
        if self.is_gone() {
            return Vec::new();
        }
        let mut children = HashMap::<Pid, Vec<Member>>::new();
        for entry in fs::read_dir("/proc").into_iter().flatten().flatten() {
            if let Some((parent, member)) = entry.file_name().to_str().and_then(read_stat) {
                children.entry(parent).or_default().push(member);
            }
        }
        let mut members = children.remove(&self.keeper).unwrap_or_default();
        let mut next = 0;
        while let Some(member) = members.get(next) {
            members.extend(children.remove(&member.pid).unwrap_or_default());
            next += 1;
        }
        members
    }
}

/// The parent and the group of the process that has this name in `/proc`.
fn read_stat(name: &str) -> Option<(Pid, Member)> {
    let parse = |text: &str| Pid::from_raw(text.parse().ok().filter(|raw| *raw > 1)?);
    let pid = parse(name)?;
    let mut stat = [0; 256];
    let length = fs::File::open(format!("/proc/{name}/stat")).ok()?.read(&mut stat).ok()?;
    // "PID (NAME) STATE PARENT GROUP …", where the name may hold any bytes.
    let after_name = stat[..length].rsplit(|byte| *byte == b')').next()?;
    let mut fields = str::from_utf8(after_name).ok()?.split_whitespace().skip(1);
    Some((parse(fields.next()?)?, Member { pid, group: parse(fields.next()?)? }))
}

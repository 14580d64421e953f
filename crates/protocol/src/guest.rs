//! What the server asks of the guest, PID 1 in every container.
//!
//! Running guests outlive upgrades of the server, so this protocol only grows: add variants, and
//! fields that have defaults, and raise [`VERSION`] when you do.

use std::net::SocketAddrV4;

use serde::{Deserialize, Serialize};

use crate::{
    Env, Id, Slug,
    anywhere::{FileAction, Location},
    api::{Move, Precondition, Search, TerminalSize},
};

pub const VERSION: u32 = 5;

/// The listening socket. It is bound on the host, out of the sandbox's reach. gVisor cannot accept
/// on a socket of the host's, so there it takes datagrams, each of which carries a connection.
pub const LISTENER_FD: i32 = 3;
/// The guest's argument when it runs on gVisor.
pub const ON_GVISOR: &str = "--on-gvisor";
pub const BINARY: &str = "/.sablon/guest";
pub const WORKSPACE: &str = "/workspace";
pub const DATA: &str = "/data";
pub const LOGS: &str = "/.sablon/logs";
/// The user and group id of the account `user`.
pub const USER_ID: u32 = 1000;

/// Each variant names the `T` of the `Result<T>` that answers it, and what follows.
/// Paths are relative to the workspace.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// → `u32`, the guest's [`VERSION`].
    Hello,
    /// Makes these the variables of every new process, and these the services that run: new ones
    /// start, absent ones stop, and those whose command or variables changed restart. → `()`
    Configure { env: Env, services: Vec<ServiceCommand> },
    /// Runs a command once, logged and listed like a service. Hanging up kills it. → `Exit`
    RunJob { job: ServiceCommand, timeout_ms: u64 },
    /// → `()`
    RestartService { name: Slug },
    /// Services and jobs. → `Vec<ServiceStatus>`
    Services,

    /// → `Process`, and the connection is then attached as by [`Request::Attach`].
    Spawn(Spawn),
    /// As [`Request::Spawn`], with nobody attached. → `Process`
    SpawnDetached(Spawn),
    /// → `Process`. Then the guest sends output from `offset` and `Notice`s, the last being the
    /// exit, and takes input and `Control`s. Hanging up leaves the process running.
    Attach { process: Id, offset: u64 },
    /// Kills a process and all that descend from it. → `()`
    Kill { process: Id },
    /// The commands and terminals that still run. → `Vec<Process>`
    Processes,
    /// Whether a command runs in the foreground of any terminal. → `bool`
    TerminalsBusy,
    /// Those of [`Request::Processes`] that are programs, or the one with that pid.
    /// → `Vec<RunningProgram>`
    Programs { pid: Option<u32> },
    /// → `()`; then input and `Control`s are taken up to the end of a body. → `()`
    Steer { process: Id },

    /// → `Entry`, then a body of exactly that size.
    ReadFile { path: String },
    /// → `()`; then a body is taken, and the file replaced at its end. → `Entry`
    WriteFile {
        path: String,
        #[serde(default)]
        only_if: Precondition,
    },
    /// → `Listing`
    List {
        path: String,
        #[serde(default)]
        after: String,
    },
    /// → `()`
    Move(Move),
    /// Removes a file, a link, or a folder with all that it holds. → `()`
    Remove { path: String },
    /// → `Matches`
    Search(Search),
    /// → `()` once changes are noticed, then a `Change` for each.
    Watch { path: String },
    /// Makes sure that watchers hear of what the host has lately changed in the workspace. → `()`
    Announce { within_ms: u64 },
    /// → As the action says.
    Anywhere(Location, FileAction),

    /// → `Vec<Port>`
    Ports,
    /// Connects to whichever local address listens on the port. → `()`, then raw bytes.
    Tunnel { port: u16 },
    /// Listens on a loopback address from now on, and gives it a host name.
    /// → `()` once something connects to it, then raw bytes.
    Accept { name: Slug, address: SocketAddrV4 },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ServiceCommand {
    pub name: Slug,
    pub command: String,
    /// Given to the command as `$PORT`.
    pub port: Option<u16>,
    /// What runs in place of `command`, which then only describes it. It is started again however
    /// it ends.
    #[serde(default)]
    pub program: Option<Program>,
}

/// What an image says to run. It needs no shell.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Program {
    pub arguments: Vec<String>,
    pub folder: String,
    /// `USER` or `USER:GROUP`, each a name or an id. Root if it is empty.
    pub user: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Spawn {
    /// Chosen by the server, so that it can cancel a process before it hears back.
    pub id: Id,
    /// A shell line. With none, an interactive shell.
    pub command: Option<String>,
    /// Absolute, or relative to the workspace.
    pub cwd: Option<String>,
    pub env: Env,
    pub timeout_ms: Option<u64>,
    pub io: Io,
    /// In place of `command` and `cwd`. Its folder counts from its user's home.
    #[serde(default)]
    pub program: Option<Program>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RunningProgram {
    pub id: Id,
    pub pid: u32,
    pub program: Program,
    pub env: Env,
    /// Where its output ends at present.
    pub offset: u64,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Io {
    /// Without `stdin`, input is at its end from the start.
    Pipes {
        stdin: bool,
    },
    Terminal(TerminalSize),
}

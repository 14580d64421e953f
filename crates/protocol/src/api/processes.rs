//! Commands and terminals.
//!
//! Over a WebSocket, text messages are JSON: [`Control`] from the client, [`Notice`] to it. Binary
//! messages from the client are input; those to it are output, after one byte that is
//! [`STDOUT`] or [`STDERR`].

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Env, Id};

pub const STDOUT: u8 = 1;
pub const STDERR: u8 = 2;

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Exec {
    /// A shell line.
    pub command: String,
    /// 600 by default.
    pub timeout_s: Option<f64>,
    /// Absolute, or relative to `/workspace`.
    pub cwd: Option<String>,
    #[serde(default)]
    #[schema(value_type = BTreeMap<String, String>)]
    pub env: Env,
    /// The command's whole input.
    pub stdin: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ExecResult {
    #[serde(flatten)]
    pub exit: Exit,
    pub stdout: String,
    pub stderr: String,
    /// Some output was left out.
    pub truncated: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Exit {
    /// 128 plus the signal's number if a signal ended it, and 124 if it timed out.
    pub exit_code: i32,
    pub timed_out: bool,
    /// The kernel killed something for memory while it ran.
    pub out_of_memory: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewTerminal {
    /// A shell line, in place of an interactive shell.
    pub command: Option<String>,
    pub cwd: Option<String>,
    #[serde(default)]
    #[schema(value_type = BTreeMap<String, String>)]
    pub env: Env,
    pub size: Option<TerminalSize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct TerminalSize {
    pub cols: u16,
    pub rows: u16,
}

impl Default for TerminalSize {
    fn default() -> Self {
        Self { cols: 80, rows: 24 }
    }
}

/// A command or a terminal.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Process {
    pub id: Id,
    /// Null for an interactive shell.
    pub command: Option<String>,
    pub terminal: bool,
    /// Inside the sandbox.
    #[serde(default)]
    #[schema(required)]
    pub pid: u32,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SendSignal {
    /// Its number, from 1 to 31.
    pub signal: i32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Control {
    CloseStdin,
    Resize(TerminalSize),
    /// Signals the process's group.
    Signal {
        signal: i32,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Notice {
    Attached(Process),
    /// Output was dropped while nobody read it. What follows begins at this offset, which counts
    /// the bytes of both streams.
    Skipped {
        offset: u64,
    },
    Exit(Exit),
    /// The stream ends without an exit.
    Error {
        code: crate::Code,
        message: String,
    },
}

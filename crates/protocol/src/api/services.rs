//! Services, and the ports that a sandbox listens on.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Slug;

/// On an answer with a log: the offset of its first byte. It is past the offset that was asked
/// for if those bytes are no longer kept.
pub const LOG_OFFSET_HEADER: &str = "x-sablon-log-offset";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewService {
    /// A shell line, run in `/workspace`.
    pub command: String,
    /// The port that it listens on, which it is given as `$PORT`.
    pub port: Option<u16>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Service {
    #[serde(flatten)]
    pub status: ServiceStatus,
    pub command: String,
    pub port: Option<u16>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ServiceStatus {
    pub name: Slug,
    pub state: ServiceState,
    /// How often it was started again after a crash.
    pub restarts: u32,
    /// How its last run ended.
    pub exit_code: Option<i32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ServiceState {
    Running,
    /// It crashed, and will be started again after a delay.
    Restarting,
    /// It ended with code 0, and is left at that.
    Exited,
    /// The setup command ended with another code.
    Failed,
    /// Frozen with its sandbox.
    Paused,
    Stopped,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Port {
    pub port: u16,
    /// The name of the program that listens.
    pub process: Option<String>,
}

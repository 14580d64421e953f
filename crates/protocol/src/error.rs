//! The one error that crosses every wire: a stable code and a message fit to show a user.

use std::fmt::Display;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
}

/// What went wrong, for programs. A sandbox's failure reasons are codes too.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    InvalidRequest,
    PathOutsideWorkspace,
    ConfirmationRequired,
    Unauthorized,
    Forbidden,
    NotFound,
    MethodNotAllowed,
    AlreadyExists,
    /// The action makes no sense in the present state.
    Conflict,
    /// The file is not the one that `If-Match` or `If-None-Match` expects.
    PreconditionFailed,
    /// The sandbox was stopped, restarted or deleted under the request.
    Interrupted,
    TooLarge,
    /// Too many attempts to sign in.
    RateLimited,
    /// The team is at its quota of running sandboxes, disk or hours.
    QuotaExceeded,
    DiskFull,
    /// The sandbox is at its limit of processes, terminals or open files.
    Exhausted,
    /// The sandbox runs, but did not answer in time.
    Unresponsive,
    NothingListening,
    /// A page asked by itself, which wakes nothing.
    Asleep,
    ImageUnavailable,
    /// Publishing would give a secret or a database away.
    UnsafeToPublish,
    BuildFailed,
    /// It was built, and did not answer.
    ReleaseFailed,
    PushFailed,
    /// No model is connected.
    NoModel,
    /// The model's provider refused, or could not be reached.
    ModelFailed,
    /// The OpenID Connect provider refused, or could not be reached.
    ProviderFailed,
    OutOfMemory,
    UnexpectedStop,
    StartTimeout,
    RegionFull,
    RestoreFailed,
    MachineUnavailable,
    /// Also what a code from a later version reads as.
    #[serde(other)]
    Internal,
}

impl Code {
    pub fn because(self, message: impl Into<String>) -> Error {
        Error { code: self, message: message.into() }
    }

    pub fn http_status(self) -> u16 {
        match self {
            Self::InvalidRequest | Self::PathOutsideWorkspace | Self::ConfirmationRequired => 400,
            Self::Unauthorized => 401,
            Self::Forbidden => 403,
            Self::NotFound => 404,
            Self::MethodNotAllowed => 405,
            Self::AlreadyExists
            | Self::Conflict
            | Self::Interrupted
            | Self::NoModel
            | Self::OutOfMemory
            | Self::UnexpectedStop
            | Self::RestoreFailed => 409,
            Self::PreconditionFailed => 412,
            Self::TooLarge => 413,
            Self::ImageUnavailable
            | Self::UnsafeToPublish
            | Self::BuildFailed
            | Self::ReleaseFailed
            | Self::PushFailed => 422,
            Self::Exhausted | Self::RateLimited | Self::QuotaExceeded => 429,
            Self::Internal => 500,
            Self::NothingListening | Self::ModelFailed | Self::ProviderFailed => 502,
            Self::Asleep | Self::RegionFull | Self::MachineUnavailable => 503,
            Self::Unresponsive | Self::StartTimeout => 504,
            Self::DiskFull => 507,
        }
    }
}

impl Error {
    pub fn unexpected_stop() -> Self {
        Code::UnexpectedStop
            .because("The sandbox stopped unexpectedly. Its files are intact. Restart it.")
    }

    pub fn machine_disk_full(code: Code) -> Self {
        code.because(
            "The machine's disk is nearly full. The files are intact. Try again once its operator has \
             made room.",
        )
    }

    /// Logs the cause, which may hold host paths or queries, and keeps it from the user.
    pub fn internal(cause: impl Display) -> Self {
        tracing::error!("{cause:#}");
        Code::Internal.because("Something went wrong in Sablon. The server's log has the cause.")
    }
}

pub trait OrInternal<T> {
    /// Turns a failure that the user can do nothing about into [`Error::internal`].
    fn or_internal(self, doing: &str) -> Result<T>;
}

impl<T, E: Display> OrInternal<T> for Result<T, E> {
    fn or_internal(self, doing: &str) -> Result<T> {
        self.map_err(|cause| Error::internal(format_args!("{doing}: {cause:#}")))
    }
}

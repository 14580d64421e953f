//! Why a call failed, in words fit for a user.

use sablon_protocol::Code;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// The server's own answer.
    #[error("{detail}")]
    Problem { code: Code, detail: String },
    #[error(
        "Sablon does not answer at {url} ({cause}). Start its service, or run `sudo sablon serve`."
    )]
    Unreachable { url: String, cause: String },
    #[error("The request to Sablon failed: {0}.")]
    Broken(String),
    #[error("{0:?} is not a server's address. One reads like http://127.0.0.1:7420.")]
    BadUrl(String),
}

impl Error {
    /// The server's code, if it gave one.
    pub fn code(&self) -> Option<Code> {
        match self {
            Self::Problem { code, .. } => Some(*code),
            _ => None,
        }
    }

    pub(crate) fn broken(error: impl std::error::Error) -> Self {
        Self::Broken(root_cause(&error))
    }
}

/// The outer layers only say that a request failed.
pub(crate) fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

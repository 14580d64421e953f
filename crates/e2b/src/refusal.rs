//! Errors as the SDKs read them. They choose the type to raise by the status.

use axum::{
    Json,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use sablon_protocol::{Code, Error};
use serde::Serialize;

pub(crate) type Answer<T> = Result<T, Refusal>;

#[derive(Serialize)]
pub(crate) struct Refusal {
    code: u16,
    message: String,
}

impl Refusal {
    /// The SDKs look for the words "was not found".
    pub(crate) fn not_running() -> Self {
        Self { code: 502, message: "The sandbox was not found, or is paused".into() }
    }
}

pub(crate) fn invalid(why: impl Into<String>) -> Error {
    Code::InvalidRequest.because(why)
}

pub(crate) fn unsupported(what: &str) -> Error {
    invalid(format!("Sablon does not support {what}. See docs/e2b.md."))
}

impl From<Error> for Refusal {
    fn from(Error { code, message }: Error) -> Self {
        // E2B's own answer when too many sandboxes run.
        let code = if code == Code::RegionFull { 429 } else { code.http_status() };
        Self { code, message }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (StatusCode::from_u16(self.code).unwrap_or_default(), Json(self)).into_response()
    }
}

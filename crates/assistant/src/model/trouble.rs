//! Why a model did not answer, and whether asking again may help.

use std::time::Duration;

use genai::Error as Fault;
use sablon_protocol::{Code, Error};
use serde_json::Value;

use super::Model;

/// Providers have no common code for it.
const TOO_LONG: [&str; 7] = [
    "context limit",
    "context_length",
    "context length",
    "context size",
    "context window",
    "prompt is too long",
    "input token count",
];

pub(crate) struct Trouble {
    pub(crate) error: Error,
    pub(crate) remedy: Remedy,
}

pub(crate) enum Remedy {
    None,
    /// For as long as the provider has asked, if it has.
    Wait(Option<Duration>),
    Shorten,
}

impl Trouble {
    pub(super) fn dropped() -> Self {
        let error = Code::ModelFailed.because("The model's answer was cut off.");
        Self { error, remedy: Remedy::Wait(None) }
    }
}

impl Model {
    pub(super) fn trouble(&self, fault: Fault) -> Trouble {
        let (message, remedy) = match fault {
            Fault::WebStream { error, .. } => match error.downcast::<Fault>() {
                Ok(fault) => return self.trouble(*fault),
                Err(error) => {
                    let causes = std::iter::successors(error.source(), |cause| cause.source());
                    let cause =
                        causes.last().map_or_else(|| error.to_string(), ToString::to_string);
                    (format!("The model cannot be reached: {cause}"), Remedy::Wait(None))
                }
            },
            Fault::HttpError { status, body, headers, .. } => {
                let asked =
                    headers.get("retry-after").and_then(|it| it.to_str().ok()?.parse().ok());
                let remedy = match status.as_u16() {
                    429 if body.contains("insufficient_quota") => Remedy::None,
                    413 => Remedy::Shorten,
                    400 | 500 if is_too_long(&body) => Remedy::Shorten,
                    408 | 409 | 429 | 500.. => Remedy::Wait(asked.map(Duration::from_secs)),
                    _ => Remedy::None,
                };
                let said = serde_json::from_str(&body).map_or(body, |body| complaint(&body));
                (format!("The model's provider answered {}: {said}", status.as_u16()), remedy)
            }
            Fault::ChatResponse { body, .. } => {
                let said = complaint(&body);
                let remedy = if is_too_long(&said) { Remedy::Shorten } else { Remedy::Wait(None) };
                (format!("The model's provider broke off: {said}"), remedy)
            }
            Fault::StreamParse { .. } => return Trouble::dropped(),
            other => (format!("The model's answer cannot be read: {other}"), Remedy::None),
        };
        // Some providers quote the key that they refuse.
        let message = self.key.iter().fold(message, |text, key| text.replace(key, "[the key]"));
        Trouble { error: Code::ModelFailed.because(format!("{:.600}", message.trim())), remedy }
    }
}

fn is_too_long(complaint: &str) -> bool {
    let complaint = complaint.to_lowercase();
    TOO_LONG.iter().any(|words| complaint.contains(words))
}

fn complaint(body: &Value) -> String {
    let places = ["/error/message", "/error", "/message"];
    let said = places.iter().find_map(|place| body.pointer(place)?.as_str());
    said.map_or_else(|| body.to_string(), Into::into)
}

//! Takes in the errors that `console.js` reports from a page.

use axum::{body::to_bytes, extract::Request, response::Response};
use http::StatusCode;
use sablon_protocol::{Code, Result, api::Role};
use sablon_sandboxes::Sandbox;
use serde::Deserialize;

use crate::{access::Admitted, replies::uncached};

/// Under `OUR_PATHS`.
pub(crate) const CONSOLE_PATH: &str = "console";
const LARGEST_REPORT: usize = 64 << 10;

#[derive(Deserialize)]
struct Report {
    loaded: bool,
    errors: Vec<String>,
}

/// It is not activity, and wakes nothing.
pub(crate) async fn take_report(
    sandbox: &Sandbox,
    port: u16,
    from: Admitted,
    request: Request,
) -> Result<Response> {
    // The assistant reads these, so only those who may write to it are heard.
    if from.role >= Some(Role::Editor) {
        let body = to_bytes(request.into_body(), LARGEST_REPORT).await.ok();
        let Report { loaded, errors } = (body.and_then(|it| serde_json::from_slice(&it).ok()))
            .ok_or(Code::InvalidRequest.because("This is not a page's report of its errors."))?;
        sandbox.console().hear(port, loaded, errors);
    }
    Ok(uncached(StatusCode::NO_CONTENT))
}

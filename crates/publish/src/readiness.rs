//! Waiting for a new release to answer, and saying why it does not.

use std::time::Duration;

use hyper::{Request, StatusCode, client::conn::http1};
use hyper_util::rt::TokioIo;
use sablon_protocol::{Code, Result};
use sablon_sandboxes::{Guest, Sandbox};
use tokio::time::{Instant, sleep, timeout};
use tokio_util::task::AbortOnDropHandle;

use crate::{history::ReleaseRecord, log::Log};

const DEADLINE: Duration = Duration::from_mins(2);
/// An app may answer with errors while it warms up.
const ERRORS_FOR: Duration = Duration::from_secs(10);
/// After this, an app whose port was a guess may be found on another.
const GUESS_FOR: Duration = Duration::from_secs(4);
const MOST_RESTARTS: u32 = 3;

pub(crate) async fn answering_port(
    sandbox: &Sandbox,
    release: &ReleaseRecord,
    url: &str,
    log: &Log,
) -> Result<u16> {
    let (_awake, guest) = (sandbox.in_use(), sandbox.serve().await?);
    let (path, host) =
        (release.plan.health.as_deref(), url.split_once("//").map_or(url, |it| it.1));
    let (began, port, mut erring_since) = (Instant::now(), release.port, None);
    let failed =
        |why: String| Code::ReleaseFailed.because(format!("{why} Traffic was not moved to it."));
    let wait = async {
        loop {
            match knock(&guest, port, path, host).await {
                Some(status) if !status.is_server_error() => return Ok(port),
                Some(status)
                    if erring_since.get_or_insert_with(Instant::now).elapsed() > ERRORS_FOR =>
                {
                    let (path, status) = (path.unwrap_or_default(), status.as_u16());
                    return Err(failed(format!(
                        "The release answers {path} with status {status}."
                    )));
                }
                None if release.is_port_a_guess && began.elapsed() > GUESS_FOR => {
                    let mut open = sandbox.ports().await?;
                    // The guest's own are those of the project's other apps.
                    open.retain(|it| it.process.as_deref() != Some("guest"));
                    // The planned port is still tried first, since another may be a helper's.
                    for other in open.iter().map(|it| it.port).filter(|other| *other != port) {
                        if knock(&guest, other, path, host)
                            .await
                            .is_some_and(|it| !it.is_server_error())
                        {
                            log.say(format_args!(
                                "The app listens on port {other}, and not on {port}."
                            ));
                            return Ok(other);
                        }
                    }
                    let is_worker = release.plan.private && path.is_none();
                    if is_worker
                        && sandbox.services().await?.iter().all(|it| it.status.exit_code.is_none())
                    {
                        return Ok(port);
                    }
                }
                _ => {}
            }
            // This fails if the container has.
            if sandbox.look().await? != guest {
                return Err(failed("The release was stopped as it started.".into()));
            }
            if let Some(app) =
                sandbox.services().await?.pop().filter(|it| it.status.restarts >= MOST_RESTARTS)
            {
                let ended = app
                    .status
                    .exit_code
                    .map(|code| format!(", with code {code}"))
                    .unwrap_or_default();
                return Err(failed(format!(
                    "The release ends as it starts{ended}. Its log says why."
                )));
            }
            sleep(Duration::from_millis(5).max(began.elapsed() / 32)).await;
        }
    };
    let late =
        |_| failed(format!("The release did not answer on port {} in 2 minutes.", release.port));
    timeout(DEADLINE, wait).await.map_err(late)?
}

/// With no path, an open port counts as an answer.
async fn knock(guest: &Guest, port: u16, path: Option<&str>, host: &str) -> Option<StatusCode> {
    let line = guest.dial(port).await.ok()?;
    let Some(path) = path else { return Some(StatusCode::OK) };
    let (mut sender, connection) = http1::handshake(TokioIo::new(line)).await.ok()?;
    let request = Request::get(path).header("host", host).header("user-agent", "sablon");
    let answer = sender.send_request(request.body(String::new()).ok()?);
    let _driver = AbortOnDropHandle::new(tokio::spawn(connection));
    Some(answer.await.ok()?.status())
}

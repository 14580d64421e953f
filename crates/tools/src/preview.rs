//! Seeing whether the app works.

use std::time::Duration;

use bytes::Bytes;
use http::{Request, header};
use http_body_util::{BodyExt, Empty};
use hyper_util::rt::TokioIo;
use sablon_projects::Project;
use sablon_protocol::{Code, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::{
    net::UnixStream,
    time::{Instant, sleep, timeout},
};

use crate::{
    Call,
    services::end_of_log,
    text::{LONGEST, Mask},
};

const TIME_TO_LISTEN: Duration = Duration::from_secs(15);
/// A dev server may compile the page first.
const TIME_TO_ANSWER: Duration = Duration::from_secs(40);
/// For an open page to take in the latest change, and report on it.
const TIME_TO_RUN: Duration = Duration::from_millis(1500);
const SHOWN_CHARACTERS: usize = 3000;

/// Request a path from the app. It answers with the status, the start of the body, the end of the
/// server's log, where build errors are, and the errors in the user's browser if the preview is
/// open there. With Vite, request a module such as /src/App.tsx to see whether it builds.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Check {
    /// `/` by default.
    path: Option<String>,
    /// That of the `dev` service by default.
    port: Option<u16>,
}

impl Call for Check {
    const NAME: &str = "check_preview";
    const IS_READ_ONLY: bool = true;

    async fn run(self, project: &Project) -> Result<String> {
        let (_hold, port) = (project.sandbox.in_use(), project.preview_port(self.port).await?);
        let path = format!("/{}", self.path.unwrap_or_default().trim_start_matches('/'));
        let request = Request::get(&path).header(header::HOST, format!("localhost:{port}"));
        let request = request.header(header::ACCEPT, "*/*").body(Empty::new()).map_err(|_| {
            Code::InvalidRequest.because(format!("{path:.200?} is not a URL's path."))
        })?;
        let mut report = match connect(project, port).await? {
            None => format!("Nothing listens on port {port}."),
            Some(app) => match timeout(TIME_TO_ANSWER, fetch(app, request)).await {
                // Masked before it is cut, or half a secret might show.
                Ok(Ok(answer)) => format!("{:.SHOWN_CHARACTERS$}", Mask::of(project).over(&answer)),
                Ok(Err(cause)) => format!("The app gave no HTTP answer: {cause}."),
                Err(_) => format!("The app had not finished answering after {TIME_TO_ANSWER:?}."),
            },
        };
        report += &browser_errors(project, port).await;
        let record = project.sandbox.record();
        if let Some(service) = record.spec.services.iter().find(|it| it.run.port == Some(port)) {
            let (name, log) =
                (&service.run.name, end_of_log(project, service.run.name.clone(), 30).await?);
            report += &format!("\n[The end of the log of {name}]\n{log}");
        }
        Ok(report)
    }
}

async fn browser_errors(project: &Project, port: u16) -> String {
    let console = project.sandbox.console();
    if console.errors(port).is_some() {
        sleep(TIME_TO_RUN).await;
    }
    let Some(page) = console.errors(port) else {
        return "\n[No browser has the preview open, so its scripts have not been run]".into();
    };
    let age = if page.is_stale { ", which has not been reloaded since the last edit" } else { "" };
    match &page.errors[..] {
        [] => format!("\n[No errors in the browser's console{age}]"),
        errors => format!("\n[Errors in the browser's console{age}]\n{}", errors.join("\n")),
    }
}

async fn connect(project: &Project, port: u16) -> Result<Option<UnixStream>> {
    let guest = project.sandbox.look().await?;
    let deadline = Instant::now() + TIME_TO_LISTEN;
    while Instant::now() < deadline {
        match guest.tunnel(port).await {
            Err(error) if error.code == Code::NothingListening => {
                sleep(Duration::from_millis(50)).await
            }
            outcome => return outcome.map(Some),
        }
    }
    Ok(None)
}

async fn fetch(app: UnixStream, request: Request<Empty<Bytes>>) -> hyper::Result<String> {
    let (mut sender, driver) = hyper::client::conn::http1::handshake(TokioIo::new(app)).await?;
    tokio::spawn(driver);
    let (mut response, mut body) = (sender.send_request(request).await?, Vec::new());
    while body.len() < LONGEST
        && let Some(frame) = response.frame().await
    {
        body.extend(frame?.into_data().unwrap_or_default());
    }
    let location = response.headers().get(header::LOCATION).map(|to| format!(" to {to:?}"));
    Ok(format!(
        "{}{}\n{}",
        response.status(),
        location.unwrap_or_default(),
        String::from_utf8_lossy(&body)
    ))
}

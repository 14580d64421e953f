//! Pausing, resuming and killing a sandbox, now or when its time is up.

use std::time::Duration;

use axum::{Extension, Json, extract::State, http::StatusCode};
use jiff::Timestamp;
use sablon_accounts::Caller;
use sablon_projects::Project;
use sablon_protocol::{
    Code, Result,
    api::{Cause, Lifetime, ProjectChanges},
};
use sablon_sandboxes::Request;
use serde::Deserialize;
use serde_json::Value;

use super::{
    Named,
    records::{handle, is_running},
};
use crate::{
    Shared,
    extract::JsonBody,
    refusal::{Answer, invalid, unsupported},
};

const SHORTEST_RETENTION_S: u32 = 3600;

pub(super) fn deadline(timeout_s: Option<u32>) -> Timestamp {
    sablon_store::now() + timeout_s.map_or(Lifetime::RENEWAL, |it| Duration::from_secs(it.into()))
}

pub(super) fn retention(seconds: Option<u32>) -> Result<Option<u32>> {
    match seconds {
        Some(..SHORTEST_RETENTION_S) => {
            Err(invalid("A paused sandbox is kept for 1 hour at least."))
        }
        _ => Ok(seconds),
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Connect {
    timeout: Option<u32>,
    memory: Option<bool>,
    #[serde(rename = "memoryMB")]
    memory_mb: Option<u32>,
    cpu_count: Option<f64>,
    auto_pause: Option<bool>,
}

/// It never shortens the life of one that runs.
pub(super) async fn connect(
    State(door): State<Shared>,
    Extension(caller): Extension<Caller>,
    Named(mut project): Named,
    JsonBody(asked): JsonBody<Connect>,
) -> Answer<(StatusCode, Json<Value>)> {
    let record = project.sandbox.record();
    let (was_running, limits) = (is_running(&record), record.spec.limits);
    let reboots = !was_running && asked.memory == Some(false);
    let resizes = asked.memory_mb.is_some_and(|it| it != limits.memory_mb)
        || asked.cpu_count.is_some_and(|it| it != limits.cpus);
    if asked.auto_pause == Some(true) {
        return Err(unsupported("choosing `autoPause` after creation").into());
    } else if resizes && !reboots && record.latest.status.has_processes() {
        return Err(unsupported("a new size unless a paused sandbox resumes with a reboot").into());
    } else if resizes {
        let (memory_mb, cpus) = (asked.memory_mb, asked.cpu_count);
        let size = ProjectChanges { memory_mb, cpus, ..ProjectChanges::default() };
        door.projects.change(&mut project, size).await?;
    }
    let request = if reboots { Request::Restart } else { Request::Work };
    let running = project.sandbox.request(request, Cause::Request).await?;

    let wanted = deadline(asked.timeout);
    // Resuming has renewed it by the default, which most callers want: that spares a write.
    let differs = |it: Lifetime| match was_running {
        true => wanted > it.ends_at,
        false => wanted.duration_since(it.ends_at).as_secs() != 0,
    };
    if running.spec.lifetime.is_some_and(differs) {
        project.sandbox.change_lifetime(move |it| it.ends_at = wanted).await?;
    }
    let status = if was_running { StatusCode::OK } else { StatusCode::CREATED };
    Ok((status, Json(handle(&door, &caller, &project.current_record()))))
}

/// What older SDKs try first.
pub(super) async fn resume(
    door: State<Shared>,
    caller: Extension<Caller>,
    named: Named,
    asked: JsonBody<Connect>,
) -> Answer<(StatusCode, Json<Value>)> {
    if is_running(&named.0.sandbox.record()) {
        return Err(Code::Conflict.because("The sandbox is running already.").into());
    }
    connect(door, caller, named, asked).await
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Pause {
    memory: Option<bool>,
    require_healthy_guest: Option<bool>,
}

pub(super) async fn pause(
    Named(project): Named,
    JsonBody(asked): JsonBody<Pause>,
) -> Answer<StatusCode> {
    if !is_running(&project.sandbox.record()) {
        project.sandbox.settled().await;
        return Err(Code::Conflict.because("The sandbox is paused already.").into());
    }
    if asked.require_healthy_guest == Some(true) {
        project.sandbox.programs(None).await?;
    }
    let request = if asked.memory == Some(false) { Request::Stop } else { Request::Pause };
    project.sandbox.request(request, Cause::Request).await?;
    Ok(StatusCode::NO_CONTENT)
}

pub(super) async fn kill(State(door): State<Shared>, Named(project): Named) -> Answer<StatusCode> {
    door.projects.discard(project).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Timeout {
    timeout: u32,
}

pub(super) async fn set_timeout(
    Named(project): Named,
    JsonBody(Timeout { timeout }): JsonBody<Timeout>,
) -> Answer<StatusCode> {
    require_lifetime(&project)?;
    if !is_running(&project.sandbox.record()) {
        let paused = "The sandbox is paused. Give the timeout when you connect to it.";
        return Err(Code::Conflict.because(paused).into());
    }
    project.sandbox.change_lifetime(move |it| it.ends_at = deadline(Some(timeout))).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Retention {
    paused_retention_seconds: Option<u32>,
}

pub(super) async fn set_retention(
    Named(project): Named,
    JsonBody(asked): JsonBody<Retention>,
) -> Answer<StatusCode> {
    require_lifetime(&project)?;
    let kept_for_s = retention(asked.paused_retention_seconds)?;
    project.sandbox.change_lifetime(move |it| it.kept_for_s = kept_for_s).await?;
    Ok(StatusCode::NO_CONTENT)
}

fn require_lifetime(project: &Project) -> Result<Lifetime> {
    let removed = "Its owner has removed this sandbox's lifetime, in Sablon's own settings.";
    project.sandbox.record().spec.lifetime.ok_or_else(|| Code::Conflict.because(removed))
}

//! A sandbox as E2B describes one.

use axum::{Extension, Json, extract::State};
use jiff::Timestamp;
use sablon_accounts::Caller;
use sablon_protocol::api::{self, Ending, Sample};
use sablon_store::{ProjectRecord, SandboxRecord};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Named;
use crate::{AGENT_VERSION, Door, Shared, extract::Query, refusal::Answer, tokens::Opens};

/// What the SDKs ask for by default: the platform's image, unless a template has this name.
pub(super) const BASE_TEMPLATE: &str = "base";
/// The latest time that Python can hold, less a day for time zones.
const NEVER: Timestamp = Timestamp::constant(253_402_128_000, 0);

/// E2B knows two states. One that is off or has failed has its files, and so is paused.
pub(super) fn is_running(sandbox: &SandboxRecord) -> bool {
    use api::State::{Running, Starting, Waking};
    matches!(sandbox.latest.status.state, Starting | Waking | Running)
}

/// Its id and its name.
pub(super) fn template_of(sandbox: &SandboxRecord) -> (&str, Option<&str>) {
    let template = sandbox.spec.template.as_ref();
    template
        .map_or((BASE_TEMPLATE, Some(BASE_TEMPLATE)), |(id, name)| (id.as_str(), name.as_deref()))
}

pub(super) fn describe(door: &Door, project: &ProjectRecord) -> Value {
    let (sandbox, spec) = (&project.sandbox, &project.sandbox.spec);
    let ((template, alias), outbound) = (template_of(sandbox), &spec.outbound);
    let kills = spec.lifetime.is_some_and(|it| it.then == Ending::Remove);
    let mut described = json!({
        "sandboxID": project.id,
        "templateID": template,
        "clientID": sandbox.machine,
        "domain": door.domain(),
        "envdVersion": AGENT_VERSION,
        "metadata": project.labels,
        "state": if is_running(sandbox) { "running" } else { "paused" },
        "startedAt": project.created_at,
        "endAt": spec.lifetime.map_or(NEVER, |it| it.ends_at),
        "pausedRetentionSeconds": spec.lifetime.and_then(|it| it.kept_for_s),
        "expiresAt": sandbox.kept_until(),
        "cpuCount": spec.limits.cpus.ceil() as u32,
        "memoryMB": spec.limits.memory_mb,
        "diskSizeMB": spec.limits.disk_mb,
        "allowInternetAccess": !outbound.is_closed_by_default(),
        "network": {
            "allowOut": outbound.allow,
            "denyOut": outbound.deny,
            "allowPublicTraffic": spec.visitors.reach_any_port,
        },
        "lifecycle": {
            "onTimeout": if kills { "kill" } else { "pause" },
            "autoResume": spec.visitors.wake_it,
        },
    });
    if let Some(alias) = alias {
        described["alias"] = alias.into();
    }
    described
}

/// With the tokens that an SDK needs to use it.
pub(super) fn handle(door: &Door, caller: &Caller, project: &ProjectRecord) -> Value {
    let mut handle = describe(door, project);
    let token =
        |opens| caller.pass().map(|pass| door.tokens.issue(opens, &project.id, &pass)).into();
    handle["envdAccessToken"] = token(Opens::Inside);
    if !project.sandbox.spec.visitors.reach_any_port {
        handle["trafficAccessToken"] = token(Opens::Ports);
    }
    handle
}

pub(super) async fn info(
    State(door): State<Shared>,
    Extension(caller): Extension<Caller>,
    Named(project): Named,
) -> Json<Value> {
    Json(handle(&door, &caller, &project.current_record()))
}

/// In seconds since 1970.
#[derive(Deserialize)]
pub(super) struct Span {
    start: Option<i64>,
    end: Option<i64>,
}

pub(super) async fn metrics(
    Named(project): Named,
    Query(span): Query<Span>,
) -> Answer<Json<Vec<Value>>> {
    let (metrics, record) = (project.sandbox.metrics().await?, project.sandbox.record());
    let (limits, now) = (record.latest.size, is_running(&record).then_some(metrics.now));
    let wanted = span.start.unwrap_or(i64::MIN)..=span.end.unwrap_or(i64::MAX);
    let samples = metrics.recent.into_iter().chain(now);
    let describe = |sample: Sample| {
        json!({
            "timestamp": sample.at,
            "timestampUnix": sample.at.as_second(),
            "cpuCount": limits.cpus.ceil() as u32,
            "cpuUsedPct": (100.0 * sample.cpus / limits.cpus).min(100.0),
            "memUsed": sample.memory_bytes,
            "memCache": sample.cache_bytes,
            "memTotal": u64::from(limits.memory_mb) << 20,
            "diskUsed": sample.disk_bytes,
            "diskTotal": u64::from(limits.disk_mb) << 20,
        })
    };
    Ok(Json(samples.filter(|it| wanted.contains(&it.at.as_second())).map(describe).collect()))
}

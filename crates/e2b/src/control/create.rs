//! Making sandboxes: from a template, or as forks of one.

use axum::{
    Extension, Json,
    extract::State,
    http::{HeaderMap, StatusCode},
};
use sablon_accounts::Caller;
use sablon_protocol::{
    Code, Env, Result,
    api::{Cause, Ending, Labels, Lifetime, NewProject, OutOfMemory, ProjectKind},
};
use sablon_sandboxes::{Request, Retention, Visitors};
use sablon_store::ProjectRecord;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json};

use super::{
    Named,
    lifetime::{deadline, retention},
    network::Network,
    records::{BASE_TEMPLATE, handle},
};
use crate::{
    Door, Shared,
    extract::{JsonBody, header},
    refusal::{Answer, Refusal, invalid, unsupported},
};

const MAX_FORKS: u32 = 20;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct NewSandbox {
    #[serde(rename = "templateID")]
    template: String,
    timeout: Option<u32>,
    cpu_count: Option<f64>,
    #[serde(rename = "memoryMB")]
    memory_mb: Option<u32>,
    auto_pause: Option<bool>,
    auto_pause_memory: Option<bool>,
    auto_resume: Option<AutoResume>,
    paused_retention_seconds: Option<u32>,
    #[serde(rename = "allow_internet_access")]
    allow_internet_access: Option<bool>,
    network: Option<Network>,
    metadata: Option<Labels>,
    env_vars: Option<Env>,
    iam: Option<IgnoredAny>,
    volume_mounts: Option<Vec<IgnoredAny>>,
    /// The SDKs send the access token whenever they are given one, so it is always required.
    #[serde(rename = "secure")]
    _secure: Option<bool>,
    /// The SDK itself starts the template's gateway.
    #[serde(rename = "mcp")]
    _mcp: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AutoResume {
    enabled: bool,
}

pub(super) async fn create(
    State(door): State<Shared>,
    Extension(caller): Extension<Caller>,
    headers: HeaderMap,
    JsonBody(asked): JsonBody<NewSandbox>,
) -> Answer<(StatusCode, Json<Value>)> {
    if asked.iam.is_some() || asked.volume_mounts.is_some_and(|mounts| !mounts.is_empty()) {
        return Err(unsupported("workload identities or volume mounts").into());
    }
    let then = match (asked.auto_pause, asked.auto_pause_memory) {
        (Some(true), Some(false)) => Ending::Stop,
        (Some(true), _) => Ending::Pause,
        _ => Ending::Remove,
    };
    let kept_for_s = retention(asked.paused_retention_seconds)?;
    let lifetime = Lifetime { ends_at: deadline(asked.timeout), then, kept_for_s };
    let network = asked.network.unwrap_or_default();
    let visitors = Visitors {
        reach_any_port: network.allow_public_traffic.unwrap_or(true),
        wake_it: asked.auto_resume.is_some_and(|it| it.enabled),
    };
    let is_built_in = asked.template == BASE_TEMPLATE
        && match door.projects.template(&caller, BASE_TEMPLATE).await {
            Err(error) if error.code == Code::NotFound => true,
            registered => registered.map(|_| false)?,
        };
    let new = NewProject {
        template: (!is_built_in).then_some(asked.template),
        cpus: asked.cpu_count,
        memory_mb: asked.memory_mb,
        labels: asked.metadata.unwrap_or_default(),
        env: asked.env_vars.unwrap_or_default(),
        // The SDKs say "open" when nobody has asked, and that must not undo a template's rules.
        outbound: Some(network.outbound(asked.allow_internet_access)?).filter(|it| !it.is_open()),
        ..NewProject::default()
    };
    let key = header(&headers, "idempotency-key");
    Ok((StatusCode::CREATED, Json(door.launch(&caller, new, key, lifetime, visitors).await?)))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Fork {
    timeout: Option<u32>,
    count: Option<u32>,
}

pub(super) async fn fork(
    State(door): State<Shared>,
    Extension(caller): Extension<Caller>,
    Named(original): Named,
    JsonBody(Fork { timeout, count }): JsonBody<Fork>,
) -> Answer<(StatusCode, Json<Vec<Value>>)> {
    let count = Some(count.unwrap_or(1)).filter(|count| (1..=MAX_FORKS).contains(count));
    let count = count.ok_or(invalid(format!("`count` must be from 1 to {MAX_FORKS}.")))?;
    let ProjectRecord { id, labels, sandbox, .. } = original.current_record();
    let new = NewProject { fork: Some(id.to_string()), labels, ..NewProject::default() };
    let mut forks = Vec::new();
    for _ in 0..count {
        let (then, kept_for_s) =
            sandbox.spec.lifetime.map_or((Ending::Remove, None), |it| (it.then, it.kept_for_s));
        let lifetime = Lifetime { ends_at: deadline(timeout), then, kept_for_s };
        forks.push(
            match door.launch(&caller, new.clone(), None, lifetime, sandbox.spec.visitors).await {
                Ok(fork) => json!({ "sandbox": fork }),
                Err(error) => json!({ "error": Refusal::from(error) }),
            },
        );
    }
    Ok((StatusCode::CREATED, Json(forks)))
}

impl Door {
    /// One that cannot start is removed, since its caller never learns its id.
    async fn launch(
        &self,
        caller: &Caller,
        new: NewProject,
        key: Option<&str>,
        lifetime: Lifetime,
        visitors: Visitors,
    ) -> Result<Value> {
        let image = self.sandboxes.images().current();
        let under_e2b_rules = move |project: &mut ProjectRecord| {
            (project.name, project.kind) = (format!("e2b-{}", project.id), ProjectKind::E2b);
            let spec = &mut project.sandbox.spec;
            (spec.lifetime, spec.stays_awake, spec.visitors) = (Some(lifetime), true, visitors);
            (spec.retention, spec.fittings.keeps_layer) = (Retention::Keep, true);
            // A layer that is kept makes sense only over the image that it was written on.
            spec.image.get_or_insert(image);
            spec.on_out_of_memory = OutOfMemory::KillProcess;
        };
        let new = NewProject { name: ProjectKind::E2b.to_string(), ..new };
        let project = self.projects.create_adjusted(caller, new, key, under_e2b_rules).await?;
        let sandbox = self.sandboxes.get(&project.sandbox.id).await?;
        if let Err(error) = sandbox.request(Request::Work, Cause::Request).await {
            // A request that is repeated may find one that has run, and has files.
            if project.sandbox.generation == 0 {
                self.projects
                    .discard(self.projects.find(caller, project.id.as_str()).await?)
                    .await?;
            }
            return Err(error);
        }
        Ok(handle(self, caller, &project))
    }
}

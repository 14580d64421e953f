//! The tools that publish a project, and look after its apps.

use std::collections::BTreeMap;

use bytes::Bytes;
use futures::{Stream, TryStreamExt};
use sablon_accounts::Caller;
use sablon_projects::Project;
use sablon_protocol::{
    Result, Slug,
    api::{self, AppChanges, DEFAULT_APP, NewRelease, Plan},
};
use sablon_publish::Publisher;
use sablon_tools::{Description, Object, parse};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::door::{Door, of_a_project};

/// How much of a log's end is read.
const LOG_BYTES: usize = 8 << 10;

/// Build the code into an image and serve it at a public address. It waits until that is live. If
/// it fails, the last release goes on serving. The app has its own variables and its own /data.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Publish {
    /// Only for a project with several apps.
    app: Option<String>,
    /// Only say what would be done, which variables the app lacks, and what would stop it.
    #[serde(default)]
    dry_run: bool,
    /// Replaces the edits to the plan; what it lacks is worked out from the files. Its fields:
    /// `folder`, `dockerfile`, `output` (a folder to serve as a static site), the commands `setup`,
    /// `install`, `build` and `start`, `port`, `health` (a path), `private`, `exclusive`, and `allow`
    /// (secrets or databases to publish all the same: ask the user first).
    #[schemars(with = "Option<Object>")]
    plan: Option<Plan>,
    /// The sandbox's variables to copy to the app.
    #[serde(default)]
    copy_variables: Vec<String>,
}

/// Look after a published app.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Manage {
    action: Action,
    /// Only for a project with several apps.
    app: Option<String>,
    /// For `rollback`, instead of the one before. For `log`: read this release's build log.
    release: Option<u32>,
    /// For `set`: variables, or null to remove one.
    #[serde(default)]
    env: BTreeMap<String, Option<String>>,
    /// For `set`. Otherwise it sleeps when idle.
    always_on: Option<bool>,
    /// For `add_domain`, which says what DNS record the user must add, and `remove_domain`.
    #[serde(default)]
    domain: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Status,
    Log,
    Set,
    Rollback,
    Unpublish,
    AddDomain,
    RemoveDomain,
}

pub(crate) fn descriptions() -> [Description; 2] {
    [Description::of::<Publish>("publish", false), Description::of::<Manage>("manage_app", false)]
        .map(of_a_project)
}

impl Door {
    pub(crate) async fn call_on_apps(
        &self,
        caller: &Caller,
        project: &Project,
        tool: &str,
        arguments: Object,
    ) -> Result<String> {
        match tool {
            "publish" => publish(&self.publisher, project, parse(arguments)?).await,
            _ => manage(&self.publisher, caller, project, parse(arguments)?).await,
        }
    }
}

async fn publish(publisher: &Publisher, project: &Project, arguments: Publish) -> Result<String> {
    let Publish { app, dry_run, plan, copy_variables } = arguments;
    let name = name_of(app)?;
    let new = NewRelease { app: Some(name.clone()), plan, copy_variables };
    if dry_run {
        let lines = publisher.review(project, &new).await?.lines().into_iter();
        return Ok(lines.map(|(name, value)| format!("{name}: {value}\n")).collect());
    }
    let publishing = publisher.publish(project, new).await?;
    let number = publishing.release.number;
    match publishing.live().await {
        Ok(api::Release { url, missing_variables, .. }) if missing_variables.is_empty() => {
            Ok(format!("Release {number} is live at {url}"))
        }
        Ok(api::Release { url, missing_variables, .. }) => Ok(format!(
            "Release {number} is live at {url}\nIt lacks these variables of the sandbox: {}",
            missing_variables.join(", ")
        )),
        Err(error) => {
            let log =
                end_of(publisher.app(project, &name)?.build_log(number, 0, false).await?).await?;
            Err(error.code.because(format!("{error}\nThe log ends:\n{log}")))
        }
    }
}

async fn manage(
    publisher: &Publisher,
    caller: &Caller,
    project: &Project,
    arguments: Manage,
) -> Result<String> {
    let Manage { action, app, release, env, always_on, domain } = arguments;
    let name = name_of(app)?;
    if let Action::Set = action {
        caller.require_whole_team()?;
        publisher
            .change(project, &name, AppChanges { env, always_on, ..AppChanges::default() })
            .await?;
    }
    let app = publisher.app(project, &name)?;
    match (action, release) {
        (Action::Log, Some(number)) => return end_of(app.build_log(number, 0, false).await?).await,
        (Action::Log, None) => return Ok(app.masked(&end_of(app.output(0, false).await?.1).await?)),
        (Action::Rollback, _) => _ = app.roll_back(release).await?,
        (Action::Unpublish, _) => app.unpublish().await?,
        (Action::AddDomain, _) => return Ok(app.add_domain(&domain).await?.summary()),
        (Action::RemoveDomain, _) => app.remove_domain(&domain).await?,
        (Action::Status | Action::Set, _) => {}
    }
    let api::App { url, state, env, always_on, .. } = app.describe();
    let state = state.map_or("unpublished".into(), |state| state.to_string());
    let names =
        Vec::from_iter(publisher.apps(project).iter().map(|app| app.describe().name.to_string()));
    let domains = app.domains().await?.into_iter().map(|it| format!("\n{}", it.summary()));
    let releases = app.releases().await?.into_iter().take(10).map(|it| {
        let failure = it.failure.map(|failure| failure.message).unwrap_or_default();
        format!("\nRelease {}, {:.0}: {}. {failure}", it.number, it.created_at, it.state)
    });
    Ok(format!(
        "{name} at {url}: {state}\nAlways on: {always_on}\nVariables: {}\nThe project's apps: {}{}",
        env.join(", "),
        names.join(", "),
        String::from_iter(domains.chain(releases))
    ))
}

fn name_of(app: Option<String>) -> Result<Slug> {
    app.as_deref().unwrap_or(DEFAULT_APP).parse()
}

/// Its last whole lines.
async fn end_of(log: impl Stream<Item = Result<Bytes>>) -> Result<String> {
    let log = log.try_collect::<Vec<_>>().await?.concat();
    let end = String::from_utf8_lossy(&log[log.len().saturating_sub(LOG_BYTES)..]);
    let after_the_cut = end.split_once('\n').filter(|_| log.len() > LOG_BYTES);
    Ok(after_the_cut.map_or(&*end, |(_, rest)| rest).into())
}

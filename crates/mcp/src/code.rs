//! The tools that keep an outside agent's work safe: versions, copies, downloads and Git.

use sablon_accounts::Caller;
use sablon_projects::Project;
use sablon_protocol::{
    Code, Id, Result,
    api::{self, Version, VersionKind},
};
use sablon_tools::{Description, Object, parse};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    door::{Door, of_a_project},
    git::Git,
    projects::summary,
};

/// List, save and compare versions of the code, or restore one. Restoring saves the present first,
/// and never touches databases, uploads, .env, ignored files or .git.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Versions {
    action: Action,
    /// For `diff` and `restore`: a version's id.
    version: Option<String>,
    /// For `diff`: the version to compare with, instead of the one before.
    from: Option<String>,
    /// For `save`.
    label: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    List,
    Save,
    Diff,
    Restore,
}

/// Copy the project, with its data, versions, settings, variables and services.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Duplicate {
    /// The copy's.
    name: Option<String>,
}

/// Say how to download the code as a zip, and what that leaves out.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Download {}

pub(crate) fn descriptions() -> [Description; 4] {
    [
        Description::of::<Versions>("versions", false),
        Description::of::<Duplicate>("duplicate_project", false),
        Description::of::<Git>("git", false),
        Description::of::<Download>("describe_download", true),
    ]
    .map(of_a_project)
}

impl Door {
    pub(crate) async fn call_on_code(
        &self,
        caller: &Caller,
        project: &Project,
        tool: &str,
        arguments: Object,
    ) -> Result<String> {
        match tool {
            "versions" => versions(project, parse(arguments)?).await,
            "duplicate_project" => {
                let copy = api::Duplicate { name: parse::<Duplicate>(arguments)?.name };
                Ok(summary(&self.projects.duplicate(caller, project, copy).await?))
            }
            "git" => self.git(project, parse(arguments)?).await,
            _ => download(project, parse(arguments)?).await,
        }
    }
}

async fn versions(project: &Project, arguments: Versions) -> Result<String> {
    let Versions { action, version, from, label } = arguments;
    let missing = || Code::InvalidRequest.because("`version` must be a version's id.");
    let version = || version.as_deref().ok_or_else(missing)?.parse::<Id>();
    Ok(match action {
        Action::List => match &project.sandbox.versions().await?[..] {
            [] => "There are no versions.".into(),
            all => Vec::from_iter(all.iter().map(line)).join("\n"),
        },
        Action::Save => {
            line(&project.save_version(VersionKind::Manual, &label.unwrap_or_default()).await?)
        }
        Action::Diff => {
            let from = from.map(Id::try_from).transpose()?;
            project.sandbox.diff(from.as_ref(), &version()?).await?.to_string()
        }
        Action::Restore => {
            let restored = project.restore_version(&version()?).await?;
            let kept = restored.kept.iter().map(|path| format!("\nLeft as it is: {path}"));
            let undo = format!("Restored. To undo this, restore {}.", restored.previous.id);
            undo + &String::from_iter(kept)
        }
    })
}

fn line(Version { id, kind, label, created_at, current, changed, .. }: &Version) -> String {
    let (kind, mark) = (kind.in_words(), if *current { " (current)" } else { "" });
    format!("{id}{mark} {created_at:.0}, {kind}, files changed: {changed}. {label}")
}

async fn download(project: &Project, Download {}: Download) -> Result<String> {
    let (id, code) = (project.id(), project.sandbox.summarise_code().await?);
    let left_out = code.left_out.iter().map(|it| format!("\n{} ({:?})", it.path, it.reason));
    Ok(format!(
        "`sablon download {id}`, or GET /api/v1/projects/{id}/download, gives {} files of {} bytes \
         in all. Left out: {}{}",
        code.files,
        code.bytes,
        code.left_out.len() as u64 + code.unlisted,
        String::from_iter(left_out)
    ))
}

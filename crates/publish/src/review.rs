//! What is found out before building: the plan, the variables that are missing, and the obstacles.

use std::collections::BTreeMap;

use futures::TryStreamExt;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use sablon_projects::{Project, parse_dotenv};
use sablon_protocol::{
    Code, Env, Error, Result, Slug,
    api::{CodeSummary, DEFAULT_APP, NewRelease, Obstacle, ObstacleKind, Plan, PlanKind, Review},
};
use sablon_sandboxes::{Sealed, Vault, check_env};
use tokio::task::spawn_blocking;

use crate::{
    Publisher,
    build::Order,
    plan,
    secrets::{self, Secrets},
    slug,
    source::{Source, spool},
};

/// The later wins, as in Vite and Next.js.
const ENV_FILES: [&str; 4] = [".env", ".env.production", ".env.local", ".env.production.local"];
/// They are named with their database.
const JOURNALS: [&str; 4] = ["-wal", "-shm", "-journal", ".wal"];
const MAX_ENV_FILE: u64 = 1 << 20;
const MAX_OBSTACLES: usize = 20;

pub(crate) struct Examined {
    pub(crate) review: Review,
    pub(crate) order: Order,
    /// The variables that the request copies.
    pub(crate) copied: BTreeMap<String, Sealed>,
}

/// Those of its settings, over those of `.env` files.
pub(crate) struct SandboxVariables(Env);

impl Publisher {
    /// It changes nothing.
    pub async fn review(&self, project: &Project, new: &NewRelease) -> Result<Review> {
        Ok(self.examine(project, new).await?.review)
    }

    pub(crate) async fn examine(&self, project: &Project, new: &NewRelease) -> Result<Examined> {
        let (record, vault) = (self.record_of(project, &name_of(new)), self.0.sandboxes.vault());
        let edits = plan::checked(new.plan.clone().unwrap_or(record.edits))?;
        let (scratch, folder) = (self.0.config.scratch_dir.clone(), edits.folder.clone());
        let code = async { spool(project.sandbox.code_to_build().await?, &scratch).await };
        let (code, summary) = tokio::try_join!(code, project.sandbox.summarise_code())?;
        let open = move || Source::open(&code, folder.as_deref()).map(|source| (code, source));
        let (code, source) = spawn_blocking(open).await.map_err(Error::internal)??;

        let of_sandbox = SandboxVariables::of(project, edits.folder.as_deref(), &summary).await;
        let copied = of_sandbox.sealed(&new.copy_variables, vault)?;
        let mut of_app = vault.open_all(&record.spec.env)?;
        of_app.extend(vault.open_all(&copied)?);
        check_env(&of_app)?;
        let missing_variables = of_sandbox.0.keys().filter(|name| !of_app.contains_key(*name));
        let missing_variables = missing_variables.cloned().collect();

        let project = project.describe();
        let examine = move || {
            let plan = plan::work_out(&edits, &source, project.setup.as_deref(), &scratch)?;
            let tracked =
                ENV_FILES.iter().flat_map(|name| parse_dotenv(&source.text(name))).flatten();
            let built_in: Vec<_> = tracked.chain(of_app).collect();
            let secrets =
                Secrets::among(built_in.iter().cloned().chain(of_sandbox.0)).except(&plan.allow);
            let mut obstacles = Vec::from_iter(plan::unrecognised(&plan, &source));
            obstacles.extend(Secrets::among(built_in).except(&plan.allow).made_public());
            obstacles.extend(served_secrets(&plan, &source, &secrets).take(MAX_OBSTACLES));
            obstacles.extend(databases(&plan, &source, &summary).take(MAX_OBSTACLES));
            let order = Order::new(code, &source, &edits, &plan, secrets, &project);
            Ok(Examined { review: Review { plan, missing_variables, obstacles }, order, copied })
        };
        spawn_blocking(examine).await.map_err(Error::internal)?
    }
}

pub(crate) fn name_of(new: &NewRelease) -> Slug {
    new.app.clone().unwrap_or_else(|| slug(DEFAULT_APP))
}

impl SandboxVariables {
    pub(crate) async fn of(project: &Project, folder: Option<&str>, code: &CodeSummary) -> Self {
        let mut variables = Env::new();
        let paths =
            ENV_FILES.map(|name| folder.map_or(name.into(), |folder| format!("{folder}/{name}")));
        // Only reading one of these starts the sandbox.
        for path in paths.into_iter().filter(|path| code.left_out.iter().any(|it| it.path == *path))
        {
            let read = async {
                let (entry, body) = project.sandbox.read_file(path).await.ok()?;
                let body = Some(body).filter(|_| entry.size <= MAX_ENV_FILE)?;
                let text = body.try_collect::<Vec<_>>().await.ok()?.concat();
                parse_dotenv(&String::from_utf8_lossy(&text)).ok()
            };
            variables.extend(read.await.unwrap_or_default());
        }
        variables.extend(project.sandbox.variables());
        // The release has its own.
        variables.retain(|name, _| !matches!(&**name, "DATA_DIR" | "NODE_ENV" | "PORT"));
        Self(variables)
    }

    pub(crate) fn sealed(
        &self,
        names: &[String],
        vault: &Vault,
    ) -> Result<BTreeMap<String, Sealed>> {
        let seal = |name: &String| {
            let unknown = || {
                Code::InvalidRequest
                    .because(format!("The sandbox has no variable {name:.80?} to copy."))
            };
            Ok((name.clone(), vault.seal(self.0.get(name).ok_or_else(unknown)?)?))
        };
        names.iter().map(seal).collect()
    }
}

fn served_secrets(
    plan: &Plan,
    source: &Source,
    secrets: &Secrets,
) -> impl Iterator<Item = Obstacle> {
    let served =
        source.paths.iter().filter(|path| !secrets.is_empty() && reaches_browsers(plan, path));
    served.filter_map(|path| {
        Some(secrets::served(source.with_file(path, |file| secrets.found_in(file))?.ok()??, path))
    })
}

/// Those that the image would hold.
fn databases(plan: &Plan, source: &Source, code: &CodeSummary) -> impl Iterator<Item = Obstacle> {
    let ignored = docker_ignored(plan, source);
    let is_taken = move |path: &&str| {
        let is_journal =
            JOURNALS.iter().any(|end| path.strip_suffix(end).is_some_and(|of| source.has(of)));
        (plan.output.is_none() || reaches_browsers(plan, path))
            && !is_journal
            && !ignored.matched_path_or_any_parents(path, !source.has(path)).is_ignore()
            && !plan.allow.iter().any(|allowed| allowed == path)
    };
    let paths = code.databases.iter().filter_map(|path| path.strip_prefix(&source.prefix));
    paths.filter(is_taken).map(|path| {
        let message = format!(
            "{path:.200} is a database. In the image, it would be set back at each release. Keep it \
             in $DATA_DIR and name it in .gitignore. If the app only reads it, allow its path in \
             the plan."
        );
        Obstacle { kind: ObstacleKind::Database, subject: path.into(), message }
    })
}

/// As far as the code tells. What a build makes is looked at afterwards.
fn reaches_browsers(plan: &Plan, path: &str) -> bool {
    let is_hidden = path.starts_with('.') || path.contains("/.");
    let is_output = |output: &str| {
        output == "." || path.strip_prefix(output).is_some_and(|it| it.starts_with('/'))
    };
    !is_hidden
        && (plan.output.as_deref().is_some_and(is_output)
            || match plan.kind {
                Some(PlanKind::Vite) => path == "index.html" || path.starts_with("public/"),
                Some(PlanKind::Next | PlanKind::Node) => path.starts_with("public/"),
                Some(PlanKind::Python) => path.starts_with("static/"),
                _ => false,
            })
}

/// Its patterns are Git's, but each begins at the top.
pub(crate) fn docker_ignored(plan: &Plan, source: &Source) -> Gitignore {
    let mut patterns = GitignoreBuilder::new("");
    let text = plan.dockerfile.as_ref().map(|_| source.text(".dockerignore")).unwrap_or_default();
    for line in
        text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        let (negation, pattern) = line.split_at(usize::from(line.starts_with('!')));
        _ = patterns.add_line(
            None,
            &format!("{negation}/{}", pattern.trim_start_matches("./").trim_matches('/')),
        );
    }
    patterns.build().unwrap_or_else(|_| Gitignore::empty())
}

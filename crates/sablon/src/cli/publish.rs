//! Publishing: the plan, the variables to copy, and the build's log as it comes.

use std::io::{self, IsTerminal};

use anyhow::{Result, bail};
use clap::Args;
use futures::TryStreamExt;
use sablon_client::{Client, ProjectClient};
use sablon_protocol::{
    Slug,
    api::{DEFAULT_APP, NewRelease, Plan, PlanKind},
};

use super::{
    Target,
    output::{harmless, hint, waiting, write},
    table::{Cell, table},
    values,
};

pub(super) const EXAMPLES: &str = "Examples:
  sablon publish shop
  sablon publish shop --dry-run                  # the plan, and what would stop it
  sablon publish shop --copy API_KEY --start 'node dist/main.js'
  sablon publish shop --app api --folder backend

Edits to the plan are kept for the next time, and '' means that there is no such step.";

#[derive(Args)]
pub(crate) struct Publish {
    #[command(flatten)]
    target: Target,
    /// Which of the project's apps
    #[arg(long, default_value = DEFAULT_APP)]
    app: Slug,
    /// Show the plan, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Copy one of the sandbox's variables to the app
    #[arg(long, value_name = "NAME")]
    copy: Vec<String>,
    /// Copy every variable that the app lacks
    #[arg(long, conflicts_with = "copy")]
    copy_all: bool,
    #[command(flatten)]
    edits: Edits,
}

#[derive(Args)]
#[command(next_help_heading = "The plan")]
struct Edits {
    /// Forget the earlier edits
    #[arg(long)]
    reset_plan: bool,
    /// What the app is, in place of what is recognised
    #[arg(long, value_parser = values::one_of::<PlanKind>(&["dockerfile", "static", "vite", "next", "node", "python", "custom"]))]
    kind: Option<PlanKind>,
    /// The folder that holds the app
    #[arg(long, value_name = "PATH")]
    folder: Option<String>,
    /// Its Dockerfile, in that folder
    #[arg(long, value_name = "PATH")]
    dockerfile: Option<String>,
    /// What adds system packages to the image
    #[arg(long, value_name = "COMMAND")]
    setup: Option<String>,
    /// What installs its packages
    #[arg(long, value_name = "COMMAND")]
    install: Option<String>,
    /// What builds it
    #[arg(long, value_name = "COMMAND")]
    build: Option<String>,
    /// The folder to serve, for a site with no server
    #[arg(long, value_name = "PATH")]
    output: Option<String>,
    /// What runs its server
    #[arg(long, value_name = "COMMAND")]
    start: Option<String>,
    /// The port that it listens on
    #[arg(long)]
    port: Option<u16>,
    /// The path that must answer before traffic moves; with '' an open port is enough
    #[arg(long, value_name = "PATH")]
    health: Option<String>,
    /// Only the project's other apps reach it
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    private: Option<bool>,
    /// Stop the old release before the new one starts, for an app that locks /data
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    exclusive: Option<bool>,
    /// Go ahead although this variable would be public, or this database in the image
    #[arg(long, value_name = "NAME|PATH")]
    allow: Vec<String>,
}

pub(super) async fn publish(client: Client, args: Publish) -> Result<()> {
    let Publish { target: Target { project, format }, app, dry_run, copy, copy_all, edits } = args;
    let project = client.project(project);
    let known = project.apps().await?.into_iter().find(|known| known.name == app);
    let plan = edits.over(known.as_ref().map(|known| known.plan.clone()).unwrap_or_default());
    let mut new = NewRelease { app: Some(app.clone()), plan: Some(plan), copy_variables: copy };

    let may_ask = io::stdin().is_terminal() && new.copy_variables.is_empty();
    if dry_run || copy_all || may_ask {
        let review = waiting("Reading the code", project.review(&new)).await?;
        if dry_run {
            let rows =
                review.lines().into_iter().map(|(name, value)| [Cell::dim(name), Cell::new(value)]);
            return format.record(&review, table(rows));
        }
        let missing = review.missing_variables;
        if review.obstacles.is_empty()
            && !missing.is_empty()
            && (copy_all || wants_copies(&missing)?)
        {
            new.copy_variables = missing;
        }
    }
    let number = waiting("Reading the code", project.publish(&new, false)).await?.number;
    follow_build(&project, &app, number).await?;
    let release = project.app(app.as_str()).release(number).await?;
    if let Some(failure) = release.failure {
        bail!(failure.message);
    }
    format.record(&release, harmless(&release.url))?;
    if !release.missing_variables.is_empty() {
        format.hint(
            "To give the app the sandbox's variables, publish with --copy NAME or --copy-all.",
        );
    }
    Ok(())
}

impl Edits {
    fn over(self, before: Plan) -> Plan {
        let before = if self.reset_plan { Plan::default() } else { before };
        let mut allow = [before.allow, self.allow].concat();
        allow.sort();
        allow.dedup();
        Plan {
            kind: self.kind.or(before.kind),
            folder: self.folder.or(before.folder),
            dockerfile: self.dockerfile.or(before.dockerfile),
            setup: self.setup.or(before.setup),
            install: self.install.or(before.install),
            build: self.build.or(before.build),
            output: self.output.or(before.output),
            start: self.start.or(before.start),
            port: self.port.or(before.port),
            health: self.health.or(before.health),
            private: self.private.unwrap_or(before.private),
            exclusive: self.exclusive.unwrap_or(before.exclusive),
            allow,
        }
    }
}

/// Ctrl-C gives the release up, since that is what whoever presses it means.
async fn follow_build(project: &ProjectClient, app: &Slug, number: u32) -> Result<()> {
    let app = project.app(app.as_str());
    let mut log = app.log(Some(number), true).await?;
    loop {
        tokio::select! {
            chunk = log.bytes.try_next() => match chunk? {
                Some(chunk) => write(io::stderr(), &chunk)?,
                None => return Ok(()),
            },
            Ok(()) = tokio::signal::ctrl_c() => app.cancel().await?,
        }
    }
}

fn wants_copies(names: &[String]) -> Result<bool> {
    hint(format_args!(
        "The sandbox has variables that the app lacks: {}.",
        harmless(&names.join(", "))
    ));
    write(io::stderr(), b"Copy them to the app? [y/N] ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(answer.trim_start().starts_with(['y', 'Y']))
}

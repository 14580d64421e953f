//! A published app: its releases, its settings, its log, its data and its image.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use sablon_client::{AppClient, Body, Client};
use sablon_protocol::api::{App, AppChanges, DEFAULT_APP, Push};
use tokio_util::io::ReaderStream;

use super::{
    archive::save,
    output::{Format, harmless, read_secret, waiting},
    power::ask,
    services::print_log,
    settings::read_text,
    table::Cell,
    values,
};

pub(super) const EXAMPLES: &str = "Examples:
  sablon app shop releases
  sablon app shop rollback
  sablon app shop set --env API_KEY --always-on
  sablon app shop add-domain shop.example.com
  sablon app shop download-data data.zip
  sablon app shop export - | docker load
  echo $TOKEN | sablon app shop push ghcr.io/acme/shop:1 --username acme";

#[derive(Args)]
pub(crate) struct Apps {
    /// The project's name or id
    project: String,
    /// Which of the project's apps
    #[arg(long, global = true, default_value = DEFAULT_APP)]
    app: String,
    #[command(flatten)]
    format: Format,
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// List the project's apps (the default)
    #[command(alias = "ls")]
    List,
    /// List the releases, the newest first
    Releases,
    /// Serve an earlier release again, or the latest after `unpublish`
    Rollback { release: Option<u32> },
    /// Stop serving; the address, releases, variables and data stay
    Unpublish,
    /// Give up the release that is on its way
    Cancel,
    /// Print what the live release has written
    Logs {
        /// Print this release's build log instead
        #[arg(long, value_name = "RELEASE")]
        build: Option<u32>,
        /// Keep printing as the log grows
        #[arg(short, long)]
        follow: bool,
    },
    /// Change its variables, its size or its sleep, with no request dropped
    Set(Changes),
    /// List its own domains
    Domains,
    /// Serve it at a domain of yours, or check one again; it says which DNS record to add
    AddDomain { domain: String },
    /// Stop serving it at a domain
    RemoveDomain { domain: String },
    /// Save its /data as a zip, or with - to standard output
    DownloadData { file: PathBuf },
    /// Replace its /data with the files of a zip
    RestoreData {
        file: PathBuf,
        #[command(flatten)]
        sure: Sure,
    },
    /// Save a release's image as a tar, or with - to standard output
    Export {
        file: PathBuf,
        #[command(flatten)]
        which: Which,
    },
    /// Push a release's image to a registry
    Push {
        /// Such as ghcr.io/acme/shop:1
        reference: String,
        /// Sign in, with the password on standard input
        #[arg(short, long)]
        username: Option<String>,
        #[command(flatten)]
        which: Which,
    },
    /// Remove the caches and the logs of its builds
    ForgetBuilds,
    /// Remove it, with its address, its releases and its data
    Remove(Sure),
}

#[derive(Args)]
#[group(required = true, multiple = true)]
struct Changes {
    /// Set a variable; NAME alone passes its value from here
    #[arg(short, long, value_name = "NAME=VALUE", value_parser = values::variable)]
    env: Vec<(String, String)>,
    /// Set every variable of a .env file
    #[arg(long, value_name = "FILE")]
    env_file: Option<PathBuf>,
    /// Copy one of the sandbox's variables
    #[arg(long, value_name = "NAME")]
    copy: Vec<String>,
    /// Remove a variable
    #[arg(long, value_name = "NAME")]
    unset: Vec<String>,
    /// Never sleep
    #[arg(long)]
    always_on: bool,
    /// Sleep when idle, and wake at any request
    #[arg(long, conflicts_with = "always_on")]
    sleep: bool,
    /// Its memory, such as 512M
    #[arg(long, value_name = "SIZE", value_parser = values::megabytes)]
    memory: Option<u32>,
    /// Its CPUs
    #[arg(long, value_name = "N", value_parser = values::cpus)]
    cpus: Option<f64>,
}

#[derive(Args)]
struct Sure {
    /// Do not ask for confirmation
    #[arg(short, long)]
    yes: bool,
    /// Go ahead only if this is the app's name
    #[arg(long, value_name = "NAME", conflicts_with = "yes")]
    confirm: Option<String>,
}

#[derive(Args)]
struct Which {
    /// [default: the live one, or else the latest]
    #[arg(long)]
    release: Option<u32>,
}

pub(super) async fn apps(
    client: Client,
    Apps { project, app: name, format, action }: Apps,
) -> Result<()> {
    let project = client.project(project);
    let app = project.app(&name);
    let done = |app: App, what: &str| format.record(&app, format_args!("{what} {}.", app.name));
    match action.unwrap_or(Action::List) {
        Action::List => list(&project.apps().await?, format),
        Action::Releases => {
            let header = ["RELEASE", "STATE", "MADE", "KIND", "FAILURE"];
            format.list(&app.releases().await?, "It has no release yet.", header, |it| {
                let failure = it.failure.as_ref().map(|failure| &failure.message);
                [
                    Cell::new(it.number),
                    Cell::new(it.state),
                    Cell::age(it.created_at),
                    Cell::or_dash(it.plan.kind),
                    Cell::or_dash(failure),
                ]
            })
        }
        Action::Rollback { release } => {
            let live = waiting("Starting it", app.roll_back(release)).await?;
            format.record(
                &live,
                format_args!("Release {} is live at {}", live.number, harmless(&live.url)),
            )
        }
        Action::Unpublish => done(app.unpublish().await?, "Unpublished"),
        Action::Cancel => Ok(app.cancel().await?),
        Action::Logs { build, follow } => print_log(app.log(build, follow).await?).await,
        Action::Set(changes) => {
            done(waiting("Updating", app.change(&changes.read()?)).await?, "Updated")
        }
        Action::Domains => {
            let none = "It has no domain of its own. `add-domain` gives it one.";
            format.list(&app.domains().await?, none, ["DOMAIN", "STATE", "TROUBLE"], |it| {
                [Cell::new(&it.name), Cell::new(it.state), Cell::or_dash(it.trouble.as_ref())]
            })
        }
        Action::AddDomain { domain } => {
            let domain = waiting("Checking", app.add_domain(&domain)).await?;
            format.record(&domain, harmless(&domain.summary()))
        }
        Action::RemoveDomain { domain } => Ok(app.remove_domain(&domain).await?),
        Action::DownloadData { file } => {
            save(waiting("Packing", app.download_data()).await?, &name, &file).await
        }
        Action::RestoreData { file, sure } => {
            let zip = tokio::fs::File::open(&file).await;
            let zip = zip.with_context(|| format!("Cannot read {}", file.display()))?;
            let confirm = sure.confirm(&name, "replaces the data of the app")?;
            let restore = app.restore_data(Body::wrap_stream(ReaderStream::new(zip)), &confirm);
            done(waiting("Restoring", restore).await?, "Restored the data of")
        }
        Action::Export { file, which } => {
            save(waiting("Packing", app.export(which.of(&app).await?)).await?, &name, &file).await
        }
        Action::Push { reference, username, which } => {
            let password = username.as_ref().map(|_| read_secret("Password")).transpose()?;
            let to = Push { reference, username, password };
            let pushed = waiting("Pushing", app.push(which.of(&app).await?, &to)).await?;
            format.record(&pushed, harmless(&format!("{}@{}", pushed.reference, pushed.digest)))
        }
        Action::ForgetBuilds => Ok(app.forget_builds().await?),
        Action::Remove(sure) => {
            let before = app.get().await?;
            app.remove(&sure.confirm(&name, "removes, with its data, the app")?).await?;
            done(before, "Removed")
        }
    }
}

fn list(apps: &[App], format: Format) -> Result<()> {
    let none = "The project has no app. `sablon publish` makes one.";
    format.list(apps, none, ["APP", "RELEASE", "STATE", "SLEEPS", "ADDRESS", "VARIABLES"], |app| {
        [
            Cell::new(&app.name),
            Cell::or_dash(app.release),
            app.state.map_or_else(|| Cell::dim("unpublished"), Cell::new),
            Cell::new(if app.always_on { "no" } else { "yes" }),
            Cell::new(&app.url),
            Cell::or_dash((!app.env.is_empty()).then(|| app.env.join(" "))),
        ]
    })
}

impl Changes {
    fn read(self) -> Result<AppChanges> {
        let removed = self.unset.into_iter().map(|name| (name, None));
        Ok(AppChanges {
            plan: None,
            always_on: (self.always_on || self.sleep).then_some(self.always_on),
            memory_mb: self.memory,
            cpus: self.cpus,
            copy_variables: self.copy,
            dotenv: self.env_file.map(read_text).transpose()?,
            env: removed
                .chain(self.env.into_iter().map(|(name, value)| (name, Some(value))))
                .collect(),
        })
    }
}

impl Sure {
    fn confirm(self, name: &str, effect: &str) -> Result<String> {
        self.confirm.or(self.yes.then(|| name.into())).map_or_else(|| ask(name, effect), Ok)
    }
}

impl Which {
    async fn of(self, app: &AppClient) -> Result<u32> {
        let (live, releases) = tokio::try_join!(app.get(), app.releases())?;
        let latest = releases.iter().find(|release| release.has_image).map(|it| it.number);
        self.release.or(live.release).or(latest).context("The app has no image. Publish it first.")
    }
}

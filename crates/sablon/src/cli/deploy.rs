//! The DevOps agent.

use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Args;
use futures::TryStreamExt;
use sablon_client::{Client, ProjectClient};
use sablon_protocol::api::{Answers, Job, JobState, NewDeployment, Repository};
use tokio::signal::ctrl_c;

use super::{
    chat::ask_for,
    git::{lines, remote_at},
    output::{Format, harmless, hint},
    values,
};

pub(super) const HELP: &str = "\
It follows the job, and exits with 0 if that succeeds. Ctrl-C cancels it. The token for private
repositories is read from SABLON_GIT_TOKEN, and is sent with each of them.

Examples:
  sablon deploy https://github.com/acme/shop
  sablon deploy https://github.com/acme/web#v2 https://github.com/acme/api --env DATABASE_URL
  sablon deploy --follow shop";

#[derive(Args)]
pub(crate) struct Deploy {
    /// Each with #BRANCH, #TAG or #COMMIT if you like
    #[arg(value_name = "URL", required_unless_present_any = ["follow", "cancel"])]
    repositories: Vec<String>,
    /// The project's name [default: that of the first repository]
    #[arg(short, long)]
    name: Option<String>,
    /// What the agent should know. It then needs a model
    #[arg(short, long, value_name = "TEXT")]
    instructions: Option<String>,
    /// A variable that the services may need; NAME alone passes its value from here
    #[arg(short, long, value_name = "NAME=VALUE", value_parser = values::variable)]
    env: Vec<(String, String)>,
    /// Follow the job of a project that exists
    #[arg(long, value_name = "PROJECT", conflicts_with_all = ["repositories", "cancel"])]
    follow: Option<String>,
    /// Cancel the job of a project
    #[arg(long, value_name = "PROJECT", conflicts_with = "repositories")]
    cancel: Option<String>,
    #[command(flatten)]
    format: Format,
}

pub(super) async fn deploy(client: Client, args: Deploy) -> Result<ExitCode> {
    let Deploy { repositories, name, instructions, env, follow, cancel, format } = args;
    let (job, hoped) = match (follow, cancel) {
        (_, Some(project)) => (client.project(project).cancel_job().await?, JobState::Cancelled),
        (Some(project), _) => (watch(client.project(project)).await?, JobState::Succeeded),
        _ => {
            let repositories: Vec<_> = repositories.iter().map(|it| repository(it)).collect();
            let name = name.unwrap_or_else(|| name_of(&repositories[0].url));
            let new =
                NewDeployment { name, repositories, instructions, env: env.into_iter().collect() };
            let project = client.deploy(&new).await?;
            hint(format_args!("Created {} ({}).", harmless(&project.name), project.id));
            (watch(client.project(project.id)).await?, JobState::Succeeded)
        }
    };
    format.record(&job, lines(job.to_string().lines()))?;
    Ok(if job.state == hoped { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn repository(typed: &str) -> Repository {
    Repository { token: remote_at(typed.into(), None).token, ..Repository::typed(typed) }
}

fn name_of(url: &str) -> String {
    let last = url.trim_end_matches('/').rsplit(['/', '@']).next().unwrap_or_default();
    last.trim_end_matches(".git").into()
}

async fn watch(project: ProjectClient) -> Result<Job> {
    const LOST: &str = "The connection was lost. `sablon deploy --follow` shows how the job went.";
    let (mut changes, mut told) = (project.follow_job().await?, String::new());
    loop {
        let job = tokio::select! {
            job = changes.try_next() => job.context(LOST)?.context(LOST)?,
            _ = ctrl_c() => project.cancel_job().await?,
        };
        let next = job.services.iter().find(|service| !service.live && service.failure.is_none());
        let doing = match (job.state, next) {
            (state, _) if state.has_ended() => return Ok(job),
            (JobState::Waiting, _) => {
                project.answer_job(&Answers { env: ask_for(&job.questions)? }).await?;
                continue;
            }
            (JobState::Cloning, _) => "Cloning…".into(),
            (JobState::Deploying, Some(service)) => format!("Deploying {}…", service.name),
            _ if job.services.is_empty() => "Planning…".into(),
            _ => continue,
        };
        if doing != told {
            hint(&doing);
            told = doing;
        }
    }
}

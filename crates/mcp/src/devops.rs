//! Handing repositories to the DevOps agent.

use std::{pin::pin, time::Duration};

use futures::StreamExt;
use sablon_accounts::Caller;
use sablon_projects::Project;
use sablon_protocol::{
    Result,
    api::{Answers, JobState, NewDeployment, Repository},
};
use sablon_tools::{Description, Object, parse};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::timeout;

use crate::door::{Door, of_a_project};

/// Less than clients wait for a tool.
const PATIENCE: Duration = Duration::from_secs(45);

/// Have Sablon's DevOps agent deploy Git repositories as they are, in a new project that keeps none
/// of their code. It answers with the job's state once that ends, or after 45 seconds.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Deploy {
    /// For the project.
    name: String,
    /// HTTPS addresses, each with #BRANCH, #TAG or #COMMIT if you like.
    repositories: Vec<String>,
    instructions: Option<String>,
}

/// Look after the DevOps agent's job. The user gives the variables that it waits for in the Studio.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Manage {
    action: Action,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Wait,
    SkipVariables,
    Cancel,
}

pub(crate) fn descriptions() -> [Description; 2] {
    [
        Description::of::<Deploy>("deploy_repositories", false),
        of_a_project(Description::of::<Manage>("manage_job", false)),
    ]
}

impl Door {
    pub(crate) async fn call_on_jobs(
        &self,
        caller: &Caller,
        tool: &str,
        mut arguments: Object,
    ) -> Result<String> {
        if tool == "deploy_repositories" {
            let Deploy { name, repositories, instructions } = parse(arguments)?;
            let repositories = repositories.iter().map(|typed| Repository::typed(typed)).collect();
            let new =
                NewDeployment { name, repositories, instructions, ..NewDeployment::default() };
            let id = self.devops.deploy(caller, new).await?.id;
            return self.wait_for_job(&self.projects.find(caller, id.as_str()).await?).await;
        }
        let project = self.project(caller, &mut arguments).await?;
        match parse::<Manage>(arguments)?.action {
            Action::Wait => {}
            Action::SkipVariables => {
                self.devops.answer(project.clone(), Answers::default()).await?
            }
            Action::Cancel => _ = self.devops.cancel(&project).await?,
        }
        self.wait_for_job(&project).await
    }

    async fn wait_for_job(&self, project: &Project) -> Result<String> {
        let (mut changes, mut told) = (pin!(self.devops.follow(project).await?), String::new());
        let until_it_waits = async {
            while let Some(job) = changes.next().await {
                told = job.to_string();
                if job.state == JobState::Waiting {
                    break;
                }
            }
        };
        _ = timeout(PATIENCE, until_it_waits).await;
        Ok(told)
    }
}

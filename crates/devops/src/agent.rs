//! The model's part: its errand, and the tools that only a job has.

use std::{fmt::Write, sync::Arc};

use sablon_assistant::Errand;
use sablon_protocol::{
    Code, Env, Result, Slug,
    api::{JobState, SecretRequest, TurnState},
};
use sablon_sandboxes::check_env;
use sablon_tools::{Mask, Tool, last_lines};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{deploying::Wanted, job::Running, recognition::Found};

const FOR_READING: [&str; 4] = ["read_file", "list_files", "search_files", "run_command"];
const LOG_LINES: usize = 80;

/// Deploy the whole plan, in order, and learn how it went. A service that is live and unchanged is
/// not built again, and one that is left out is removed. Put last the one that people open.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Deploy {
    services: Vec<Wanted>,
}

/// Read the end of a service's latest build log, and of what it prints while it runs.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ReadLogs {
    service: String,
}

/// Show the person a form for variables, and wait for it. You never see a secret's value: name it
/// in a service's `variables`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Ask {
    variables: Vec<Question>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Question {
    name: String,
    /// One sentence: what it is for, and where to find it.
    purpose: String,
}

impl Running {
    /// Says whether the model got to the end, without being stopped.
    pub(crate) async fn consult(
        self: &Arc<Self>,
        found: &[Found],
        instructions: Option<String>,
    ) -> Result<bool> {
        let (text, system) = (self.brief(found, instructions), include_str!("prompt.md").into());
        let errand = Errand { system, text, tools: self.tools() };
        let mut turn = self.devops.assistant.run_errand(self.project.clone(), errand).await?;
        match (turn.status.state, turn.status.failure) {
            (_, Some(failure)) => Err(failure.reason.because(failure.message)),
            (TurnState::Stopped, _) => Ok(false),
            (state, _) => {
                let report = turn.steps.pop().filter(|_| state == TurnState::Done);
                self.update(|job| job.report = report.map(|step| step.text)).await.map(|()| true)
            }
        }
    }

    fn brief(&self, found: &[Found], instructions: Option<String>) -> String {
        let mut brief = "Deploy these. This is what Sablon recognises by itself:\n".to_owned();
        for Found { name, folder, plan } in found {
            let plan = match json!(plan) {
                Value::Object(mut fields) => {
                    fields.retain(|_, it| it.is_string() || it.is_number());
                    Value::from(fields).to_string()
                }
                _ => "not recognised".into(),
            };
            _ = writeln!(brief, "- {name}, in {folder}: {plan}");
        }
        let given = self.project.describe().env;
        if !given.is_empty() {
            _ = writeln!(brief, "\nI have given these variables: {}.", given.join(", "));
        }
        Mask::of(&self.project).over(&format!("{brief}\n{}", instructions.unwrap_or_default()))
    }

    fn tools(self: &Arc<Self>) -> Vec<Tool> {
        let mut tools = sablon_tools::all();
        tools.retain(|tool| FOR_READING.contains(&tool.description.name));
        let [first, second, third] = [(); 3].map(|()| self.clone());
        tools.extend([
            Tool::new("deploy", move |plan| first.clone().deploy_and_tell(plan)),
            Tool::new("read_logs", move |ReadLogs { service }| {
                let this = second.clone();
                async move { this.logs_of(&service.parse()?).await }
            }),
            Tool::new("ask_for_variables", move |ask| third.clone().ask(ask)),
        ]);
        tools
    }

    async fn deploy_and_tell(self: Arc<Self>, Deploy { services }: Deploy) -> Result<String> {
        self.deploy(services).await?;
        let job = self.job.borrow().clone();
        let logs = match job.services.iter().find(|service| service.failure.is_some()) {
            Some(failed) => self.logs_of(&failed.name).await?,
            None => String::new(),
        };
        Ok(format!("{job}\n{logs}"))
    }

    async fn logs_of(&self, service: &Slug) -> Result<String> {
        let app = self.devops.publisher.app(&self.project, service)?;
        let Some(latest) = app.releases().await?.into_iter().next() else {
            return Ok("It has not been built.".into());
        };
        let mut logs = format!(
            "[Its build]\n{}",
            last_lines(app.build_log(latest.number, 0, false).await?, LOG_LINES).await?
        );
        if let Ok((_, output)) = app.output(0, false).await {
            _ = write!(logs, "\n[Its output]\n{}", last_lines(output, LOG_LINES).await?);
        }
        Ok(logs)
    }

    async fn ask(self: Arc<Self>, Ask { variables }: Ask) -> Result<String> {
        let names: Env = variables.iter().map(|it| (it.name.clone(), String::new())).collect();
        check_env(&names)?;
        if names.is_empty() {
            return Err(Code::InvalidRequest.because("Name at least one variable."));
        }
        let questions =
            variables.into_iter().map(|Question { name, purpose }| SecretRequest { name, purpose });
        self.update(|job| (job.state, job.questions) = (JobState::Waiting, questions.collect()))
            .await?;
        _ = self.job.subscribe().wait_for(|job| job.state != JobState::Waiting).await.map(drop);
        let given = self.project.describe().env;
        let verdict =
            |name| format!("{name} was {}given.", if given.contains(name) { "" } else { "not " });
        Ok(Vec::from_iter(names.keys().map(verdict)).join("\n"))
    }
}

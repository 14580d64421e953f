//! Running a command, now or on each new container.

use sablon_projects::Project;
use sablon_protocol::{
    Result,
    api::{Exec, ExecResult},
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Call;

/// Run a shell line in /workspace, to its end. For a server, use manage_service.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Run {
    command: String,
    /// In seconds; 600 by default.
    timeout_s: Option<f64>,
}

impl Call for Run {
    const NAME: &str = "run_command";

    async fn run(self, project: &Project) -> Result<String> {
        let exec = Exec { command: self.command, timeout_s: self.timeout_s, ..Exec::default() };
        let ExecResult { exit, stdout, stderr, truncated } = project.sandbox.exec(exec).await?;
        let memory_mb = project.sandbox.record().spec.limits.memory_mb;
        let parts = [
            (!stdout.is_empty()).then(|| stdout.trim_end().to_owned()),
            (!stderr.is_empty()).then(|| format!("[Standard error]\n{}", stderr.trim_end())),
            truncated.then(|| "[The output went on, and its end was not kept.]".into()),
            exit.timed_out.then(|| "[It timed out, and was killed.]".into()),
            exit.out_of_memory.then(|| {
                format!("[It ran out of memory: the limit is {memory_mb} MB. The files are intact. Try something lighter.]")
            }),
            Some(format!("[Exit code {}]", exit.exit_code)),
        ];
        Ok(Vec::from_iter(parts.into_iter().flatten()).join("\n"))
    }
}

/// Set the shell line that runs on each new container, to put system packages back. It replaces the
/// line before, and does not run now.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SetUp {
    /// An empty one removes it.
    command: String,
}

impl Call for SetUp {
    const NAME: &str = "set_setup_command";

    async fn run(self, project: &Project) -> Result<String> {
        let before = project.sandbox.record().spec.setup.clone();
        project.set_setup(&self.command).await?;
        let replaced = before.map(|line| format!(" It replaces: {line}")).unwrap_or_default();
        Ok(format!("It will run on the next container.{replaced}"))
    }
}

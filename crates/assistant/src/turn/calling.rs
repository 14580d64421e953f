//! Running a step's tools, and rebuilding the sandbox if it fails under them.

use sablon_protocol::{
    Code, Result,
    api::{Activity, Cause, Outcome, State, ToolCall},
};
use sablon_sandboxes::Request;
use sablon_tools::{Mask, Object};
use serde_json::Value;

use super::Run;

const MOST_REBUILDS: u32 = 3;

impl Run {
    /// One after the other, since a later call may count on an earlier one.
    pub(super) async fn call_all(&self, calls: Vec<ToolCall>, rebuilds: &mut u32) -> Result<()> {
        self.update(|status| status.activity = Some(Activity::Working));
        self.save().await?;
        for (index, call) in calls.into_iter().enumerate() {
            let before = self.mend(rebuilds).await?;
            let answer = self.call(call).await;
            let (is_error, text) = (answer.is_err(), answer.unwrap_or_else(|error| error.message));
            let after = self.mend(rebuilds).await;
            let notes = [before, Some(text), after.clone().ok().flatten()];
            let text = Vec::from_iter(notes.into_iter().flatten()).join("\n");
            let outcome = Outcome { text: Mask::of(&self.project).over(&text), is_error };
            self.update_step(|step| step.calls[index].outcome = Some(outcome));
            self.save().await?;
            after?;
        }
        Ok(())
    }

    async fn call(&self, ToolCall { name, arguments, .. }: ToolCall) -> Result<String> {
        let tool = self.tools.iter().find(|tool| tool.description.name == name);
        let unknown = || Code::NotFound.because(format!("There is no tool named {name:.80?}."));
        tool.ok_or_else(unknown)?.call(&self.project, object(arguments)?).await
    }

    /// Returns what the model should know, if the sandbox had failed.
    async fn mend(&self, rebuilds: &mut u32) -> Result<Option<String>> {
        let status = self.project.sandbox.record().latest.status.clone();
        let Some(failure) = status.failure.filter(|_| status.state == State::Failed) else {
            return Ok(None);
        };
        *rebuilds += 1;
        if *rebuilds > MOST_REBUILDS {
            return Err(failure.reason.because(failure.message));
        }
        self.project.sandbox.request(Request::Work, Cause::Assistant).await?;
        Ok(Some(format!(
            "[The sandbox failed: {} It has now been rebuilt for you, with its files and services. \
             This turn can have {} more.]",
            failure.message,
            MOST_REBUILDS - *rebuilds
        )))
    }
}

fn object(arguments: Value) -> Result<Object> {
    match arguments {
        Value::Object(fields) => Ok(fields),
        // Some servers send nothing for a call with no arguments.
        Value::Null => Ok(Object::new()),
        Value::String(text) if text.trim().is_empty() => Ok(Object::new()),
        _ => Err(Code::InvalidRequest.because(
            "The arguments are not one whole JSON object, so nothing was done. If they were cut \
             off, write less at once.",
        )),
    }
}

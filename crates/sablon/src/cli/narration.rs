//! A turn in a terminal: the assistant's words on stdout, and what it does on stderr.

use std::io;

use anyhow::Result;
use console::style;
use sablon_protocol::api::{Activity, ToolCall, Turn, TurnState};
use serde_json::Value;

use super::output::{harmless, hint, write};

/// How far a turn has been told.
#[derive(Default)]
pub(super) struct Narrator {
    step: usize,
    text: String,
    calls_begun: usize,
    calls_ended: usize,
    activity: Option<Activity>,
}

impl Narrator {
    /// Tells what is new in it.
    pub(super) fn tell(&mut self, turn: &Turn) -> Result<()> {
        for (index, step) in turn.steps.iter().enumerate().skip(self.step) {
            if index > self.step || !step.text.starts_with(&self.text) {
                self.end_line()?;
                *self = Self { step: index, ..Self::default() };
            }
            let lines: Vec<_> =
                step.text[self.text.len()..].split('\n').map(harmless_line).collect();
            write(io::stdout(), lines.join("\n").as_bytes())?;
            self.text.clone_from(&step.text);
            self.tell_calls(&step.calls)?;
        }
        if turn.status.activity == Some(Activity::Retrying) && self.activity != turn.status.activity
        {
            aside("The model did not answer. Trying again…");
        }
        self.activity = turn.status.activity;
        if !turn.is_running() {
            self.end_line()?;
            ending(turn).inspect(|words| hint(harmless(words)));
        }
        Ok(())
    }

    fn tell_calls(&mut self, calls: &[ToolCall]) -> Result<()> {
        while let Some(call) = calls.get(self.calls_ended) {
            if self.calls_begun == self.calls_ended {
                self.end_line()?;
                self.calls_begun += 1;
                aside(&format!("· {} {:.100}", call.name, subject(&call.arguments)));
            }
            let Some(outcome) = &call.outcome else { break };
            if outcome.is_error {
                aside(&format!("  {:.200}", outcome.text));
            }
            self.calls_ended += 1;
        }
        Ok(())
    }

    fn end_line(&self) -> Result<()> {
        let is_open = self.calls_begun == 0 && !self.text.is_empty() && !self.text.ends_with('\n');
        write(io::stdout(), if is_open { b"\n" } else { b"" })
    }
}

fn harmless_line(line: &str) -> String {
    harmless(&line.replace('\t', "    "))
}

fn aside(text: &str) {
    hint(style(harmless(text)).dim().for_stderr());
}

fn subject(arguments: &Value) -> &str {
    let telling = ["command", "query", "path", "name"];
    let subject = telling.iter().find_map(|name| arguments.get(name)?.as_str());
    subject.and_then(|it| it.lines().next()).unwrap_or_default()
}

fn ending(turn: &Turn) -> Option<String> {
    Some(match turn.status.state {
        TurnState::Running | TurnState::Done => return None,
        TurnState::Stopped => "Stopped.".into(),
        TurnState::Capped => "The turn reached its limit. Say \"continue\" for more.".into(),
        TurnState::Interrupted => "The server restarted. Say \"continue\" to go on.".into(),
        TurnState::Failed => turn.status.failure.as_ref()?.message.clone(),
    })
}

//! One turn, from the message to its end. A step is stored before its tools run, and each outcome
//! as it comes, so that whatever cuts a turn short leaves a true account, and no tool runs twice.

mod asking;
mod beginning;
mod calling;

use std::sync::Arc;

use sablon_projects::Project;
use sablon_protocol::{
    Code, Id, Result,
    api::{Cause, Step, Turn, TurnState, TurnStatus, VersionKind},
};
use sablon_sandboxes::Request;
use sablon_tools::{Mask, Tool};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use self::asking::Context;
pub use self::beginning::Errand;
use crate::{Assistant, Model, desk::Seat, model::Ending};

struct Run {
    assistant: Assistant,
    project: Project,
    model: Arc<Model>,
    tools: Vec<Tool>,
    role: Role,
    turn: watch::Sender<Turn>,
}

enum Role {
    Chat,
    /// With its system prompt. It has no past, and leaves no record and no version.
    Errand(String),
}

impl Run {
    async fn run(self, seat: Seat, stop: CancellationToken) {
        let (_hold, editing) =
            (self.project.sandbox.in_use(), self.project.sandbox.editing().await);
        let outcome = stop.run_until_cancelled(self.work_in_sandbox()).await;
        let (mut status, mask) = (self.status(), Mask::of(&self.project));
        // A reply that was cut short has not been masked yet.
        self.update_step(|step| step.text = mask.over(&step.text));
        (status.state, status.failure) = match outcome.unwrap_or(Ok(TurnState::Stopped)) {
            Ok(state) => (state, None),
            // Somebody turned the sandbox off while it was starting.
            Err(error) if error.code == Code::Interrupted => (TurnState::Stopped, None),
            Err(error) => {
                let error = error.code.because(mask.over(&error.message));
                (TurnState::Failed, Some(error.into()))
            }
        };
        status.activity = None;
        // Taking a version must not wake what somebody has just paused.
        if status.before.is_some() && self.project.sandbox.record().latest.status.is_ready() {
            status.after = self.take_version(VersionKind::AfterTurn).await.ok();
        }
        // The cause is logged, and the turn will read as interrupted.
        _ = self.save_as(&status).await;
        // Whoever hears of the end may send the next message at once.
        drop((seat, editing));
        self.turn.send_modify(|turn| turn.status = status);
    }

    async fn work_in_sandbox(&self) -> Result<TurnState> {
        let sandbox = &self.project.sandbox;
        let running = sandbox.request(Request::Work, Cause::Assistant).await?;
        tokio::select! {
            biased;
            () = sandbox.put_away(running.latest.number) => Ok(TurnState::Stopped),
            outcome = self.work() => outcome,
        }
    }

    async fn work(&self) -> Result<TurnState> {
        if let Role::Chat = self.role {
            let before = self.take_version(VersionKind::BeforeTurn).await?;
            self.update(|status| status.before = Some(before));
            self.save().await?;
        }
        let (mut context, mut rebuilds) = (Context::of(self).await?, 0);
        for _ in 0..self.assistant.caps.steps {
            let (calls, ending) = self.ask(&mut context).await?;
            if ending == Ending::Refused {
                return Err(Code::ModelFailed.because("The model's provider withheld its answer."));
            }
            if calls.is_empty() {
                return Ok(if ending == Ending::Cut { TurnState::Capped } else { TurnState::Done });
            }
            self.call_all(calls, &mut rebuilds).await?;
            let TurnStatus { secrets, tokens, .. } = self.status();
            if !secrets.is_empty() {
                return Ok(TurnState::Done);
            }
            if tokens.input - tokens.cached + tokens.output >= self.assistant.caps.tokens {
                break;
            }
        }
        Ok(TurnState::Capped)
    }

    async fn take_version(&self, kind: VersionKind) -> Result<Id> {
        Ok(self.project.save_version(kind, &self.status().text).await?.id)
    }

    fn status(&self) -> TurnStatus {
        self.turn.borrow().status.clone()
    }

    fn update(&self, change: impl FnOnce(&mut TurnStatus)) {
        self.turn.send_modify(|turn| change(&mut turn.status));
    }

    fn update_step(&self, change: impl FnOnce(&mut Step)) {
        self.turn.send_modify(|turn| _ = turn.steps.last_mut().map(change));
    }

    async fn save(&self) -> Result<()> {
        self.save_as(&self.status()).await
    }

    async fn save_as(&self, status: &TurnStatus) -> Result<()> {
        let Role::Chat = self.role else { return Ok(()) };
        let last = self
            .turn
            .borrow()
            .steps
            .iter()
            .enumerate()
            .next_back()
            .map(|(at, it)| (at, it.clone()));
        self.assistant.store.save_turn(self.project.id(), status, last.as_ref()).await
    }
}

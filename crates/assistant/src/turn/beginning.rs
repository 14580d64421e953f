//! The two ways in which a turn begins: with a person's message, and as an errand.

use sablon_projects::Project;
use sablon_protocol::{
    OrInternal, Result,
    api::{Activity, NewMessage, ProjectChanges, Tokens, Turn, TurnState, TurnStatus},
};
use sablon_tools::{Mask, Tool};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::{Role, Run};
use crate::{Assistant, LiveTurn, Model, message, secrets};

/// Work for the model that is no part of a project's conversation.
pub struct Errand {
    pub system: String,
    pub text: String,
    pub tools: Vec<Tool>,
}

impl Assistant {
    /// Begins a turn, which goes on whether or not anyone follows it.
    pub async fn send(&self, project: Project, message: NewMessage) -> Result<LiveTurn> {
        // In a task, so that a caller who hangs up leaves no turn half begun.
        let begin = tokio::spawn(self.clone().begin(project, message));
        begin.await.or_internal("beginning a turn")?
    }

    /// It is followed as any turn is, and is never stored. Dropping it ends it.
    pub async fn run_errand(&self, project: Project, errand: Errand) -> Result<Turn> {
        self.store.require_tokens_left(&project.sandbox.record().owner).await?;
        let (model, seat) = (self.models.current()?, self.desks.of(project.id()).take_seat()?);
        let turn = watch::Sender::new(new_turn(1, errand.text, &model));
        let stop = CancellationToken::new();
        let live = seat.show(turn.subscribe(), stop.clone());
        let (tools, role) = (errand.tools, Role::Errand(errand.system));
        Run { assistant: self.clone(), project, model, tools, role, turn }.run(seat, stop).await;
        Ok(live.ended().await)
    }

    async fn begin(self, mut project: Project, message: NewMessage) -> Result<LiveTurn> {
        project.sandbox.require_unconfined()?;
        let images = message::check(&message)?;
        self.store.require_tokens_left(&project.sandbox.record().owner).await?;
        let (model, seat) = (self.models.current()?, self.desks.of(project.id()).take_seat()?);
        if !message.env.is_empty() {
            self.projects.change(&mut project, ProjectChanges::setting(message.env)).await?;
        }
        let last = self.store.turns_before(project.id(), u64::MAX, 1).await?;
        let number = last.first().map_or(1, |last| last.status.number + 1);
        let mut turn = new_turn(number, Mask::of(&project).over(&message.text), &model);
        turn.status.images = images.len();
        self.store.add_turn(project.id(), &turn.status, &images).await?;

        let (turn, stop) = (watch::Sender::new(turn), CancellationToken::new());
        let live = seat.show(turn.subscribe(), stop.clone());
        let tools = self.tools.iter().cloned().chain([secrets::tool(turn.clone())]).collect();
        let run = Run { assistant: self, project, model, tools, role: Role::Chat, turn };
        tokio::spawn(run.run(seat, stop));
        Ok(live)
    }
}

fn new_turn(number: u64, text: String, model: &Model) -> Turn {
    let status = TurnStatus {
        number,
        created_at: sablon_store::now(),
        text,
        images: 0,
        model: model.name.clone(),
        state: TurnState::Running,
        activity: Some(Activity::Starting),
        failure: None,
        secrets: Vec::new(),
        tokens: Tokens::default(),
        before: None,
        after: None,
    };
    Turn { status, steps: Vec::new() }
}

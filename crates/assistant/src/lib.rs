//! The assistant. A message begins a turn, which runs in a task of its own: the model is asked,
//! the tools that it calls are run, and so on until it has no more to do.

mod desk;
mod message;
mod model;
mod models;
mod prompt;
mod secrets;
mod transcript;
mod turn;
mod window;

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use futures::{Stream, StreamExt, stream};
use sablon_projects::{Project, Projects};
use sablon_protocol::{
    Code, OrInternal, Result,
    api::{Page, Turn, TurnEvent},
};
use sablon_store::Store;
use sablon_tools::Tool;
use serde::{Deserialize, Serialize};

use self::desk::Desks;
pub use self::{desk::LiveTurn, model::Model, models::Models, turn::Errand};

/// What one turn may use.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Caps {
    /// Replies of the model.
    pub steps: usize,
    /// Not counting those that the provider reads from its cache.
    pub tokens: u64,
}

#[derive(Clone)]
pub struct Assistant {
    store: Store,
    projects: Projects,
    pub models: Arc<Models>,
    caps: Caps,
    tools: Arc<[Tool]>,
    desks: Arc<Desks>,
}

impl Assistant {
    pub async fn open(
        store: Store,
        projects: Projects,
        models: Models,
        caps: Caps,
    ) -> Result<Self> {
        store.interrupt_turns().await?;
        let (models, tools) = (Arc::new(models), sablon_tools::all().into());
        Ok(Self { store, projects, models, caps, tools, desks: Arc::default() })
    }

    /// Returns the turn once it has ended.
    pub async fn stop(&self, project: &Project) -> Result<Turn> {
        let running = self.desks.of(project.id()).running();
        let running = running.ok_or(Code::Conflict.because("The assistant is not at work."))?;
        running.stop();
        Ok(running.ended().await)
    }

    /// The newest first.
    pub async fn turns(
        &self,
        project: &Project,
        before: Option<u64>,
        limit: Option<u32>,
    ) -> Result<Page<Turn>> {
        let limit = Some(limit.unwrap_or(20)).filter(|limit| (1..=100).contains(limit));
        let limit = limit.ok_or(Code::InvalidRequest.because("`limit` is from 1 to 100."))?;
        let items =
            self.store.turns_before(project.id(), before.unwrap_or(u64::MAX), limit).await?;
        let last = items.last().map(|turn| turn.status.number);
        Ok(Page { next: last.filter(|number| *number > 1).map(|it| it.to_string()), items })
    }

    /// The latest turn, and then all that happens in it and in every later one.
    pub async fn follow(&self, project: &Project) -> Result<impl Stream<Item = TurnEvent> + use<>> {
        let live = self.desks.of(project.id()).follow();
        let latest = self.store.turns_before(project.id(), u64::MAX, 1).await?;
        Ok(stream::iter(latest).map(|turn| TurnEvent::Turn { turn }).chain(live))
    }

    /// With its media type.
    pub async fn image(&self, of: &Project, turn: u64, index: usize) -> Result<(String, Vec<u8>)> {
        let image = self.store.turn_images(of.id(), turn).await?.into_iter().nth(index);
        let image = image.ok_or(Code::NotFound.because("That message has no such image."))?;
        Ok((
            image.media_type,
            BASE64_STANDARD.decode(image.base64).or_internal("reading an image")?,
        ))
    }

    /// Forgets the conversation. Files, versions and metered tokens stay.
    pub async fn clear(&self, project: &Project) -> Result<()> {
        let seat = self.desks.of(project.id()).take_seat()?;
        seat.clear();
        self.store.clear_turns(project.id()).await
    }
}

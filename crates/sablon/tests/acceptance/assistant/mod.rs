//! The assistant, with real containers and a model that says what the test tells it to.

mod endings;
mod limits;
mod models;
mod providers;
mod secrets;
mod states;

use futures::TryStreamExt;
use sablon_client::Stream;
use sablon_protocol::api::{NewMessage, NewModel, NewProject, Turn, TurnEvent, TurnState};
use sablon_testbed::{
    PATIENCE, Project, Sablon,
    model::{Reply, ScriptedModel},
};
use tokio::time::timeout;

struct Scene {
    sablon: Sablon,
    model: ScriptedModel,
    shop: Project,
}

impl Scene {
    async fn new() -> Self {
        Self::with(&[], NewProject::default()).await
    }

    async fn with(settings: &[(&str, &str)], project: NewProject) -> Self {
        let sablon = Sablon::with(settings).await;
        let shop = sablon.project_with(NewProject { name: "shop".into(), ..project }).await;
        let scene = Self { sablon, model: ScriptedModel::start().await, shop };
        scene.connect(scene.model.as_provided_by("anthropic")).await;
        scene
    }

    async fn connect(&self, model: NewModel) {
        self.model.connect_to(&self.sablon, &model).await;
    }

    async fn turn(&self, text: &str, script: impl IntoIterator<Item = Reply>) -> Turn {
        self.model.will(script);
        timeout(PATIENCE, self.shop.api.send(&message(text))).await.unwrap().unwrap()
    }

    /// The turn must end well.
    async fn done(&self, text: &str, script: impl IntoIterator<Item = Reply>) -> Turn {
        let turn = self.turn(text, script).await;
        assert_eq!(turn.status.state, TurnState::Done, "{turn:#?}");
        turn
    }

    async fn begin(&self, text: &str, script: impl IntoIterator<Item = Reply>) -> Following {
        self.model.will(script);
        Following::of(self.shop.api.send_and_follow(&message(text)).await.unwrap()).await
    }

    async fn stored(&self) -> Turn {
        self.shop.api.turns(1).await.unwrap().items.remove(0)
    }
}

/// A turn, as its events tell it.
struct Following {
    turn: Turn,
    events: Stream<TurnEvent>,
}

impl Following {
    async fn of(mut events: Stream<TurnEvent>) -> Self {
        let Ok(Some(TurnEvent::Turn { turn })) = events.try_next().await else { panic!("no turn") };
        Self { turn, events }
    }

    async fn until(&mut self, holds: impl Fn(&Turn) -> bool) {
        while !holds(&self.turn) {
            match timeout(PATIENCE, self.events.try_next()).await {
                Ok(Ok(Some(event))) => self.turn.apply(event),
                other => panic!("{other:?} after {:#?}", self.turn),
            }
        }
    }

    async fn end(mut self) -> Turn {
        self.until(|turn| !turn.is_running()).await;
        self.turn
    }
}

fn message(text: &str) -> NewMessage {
    NewMessage { text: text.into(), ..NewMessage::default() }
}

/// What the tools answered, in order.
fn outcomes(turn: &Turn) -> Vec<&str> {
    let calls = turn.steps.iter().flat_map(|step| &step.calls);
    calls.filter_map(|call| Some(call.outcome.as_ref()?.text.as_str())).collect()
}

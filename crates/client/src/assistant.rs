//! The conversation with the assistant, and the model behind it.

use reqwest::Method;
use sablon_protocol::api::{ModelChoice, NewMessage, NewModel, Page, Turn, TurnEvent};

use crate::{
    Client, ProjectClient, Result, Stream,
    request::{done, events, json, parse},
};

impl Client {
    pub async fn model(&self) -> Result<ModelChoice> {
        json(self.request(Method::GET, "/model")).await
    }

    pub async fn connect_model(&self, model: &NewModel) -> Result<ModelChoice> {
        json(self.request(Method::PUT, "/model").json(model)).await
    }

    pub async fn disconnect_model(&self) -> Result<ModelChoice> {
        json(self.request(Method::DELETE, "/model")).await
    }
}

impl ProjectClient {
    /// Answers once the turn has ended.
    pub async fn send(&self, message: &NewMessage) -> Result<Turn> {
        json(self.request(Method::POST, "/messages").json(message)).await
    }

    /// Ends with the turn.
    pub async fn send_and_follow(&self, message: &NewMessage) -> Result<Stream<TurnEvent>> {
        events(self.request(Method::POST, "/messages").json(message), turn_event).await
    }

    /// From the latest turn, for ever.
    pub async fn follow_turns(&self) -> Result<Stream<TurnEvent>> {
        events(self.request(Method::GET, "/messages/events"), turn_event).await
    }

    /// The latest, the newest first.
    pub async fn turns(&self, limit: u32) -> Result<Page<Turn>> {
        json(self.request(Method::GET, "/messages").query(&[("limit", limit)])).await
    }

    pub async fn stop_turn(&self) -> Result<Turn> {
        json(self.request(Method::POST, "/messages/stop")).await
    }

    pub async fn clear_conversation(&self) -> Result<()> {
        done(self.request(Method::DELETE, "/messages")).await
    }
}

fn turn_event(name: &str, data: &str) -> Option<Result<TurnEvent>> {
    matches!(name, "turn" | "status" | "step" | "text").then(|| parse(data))
}

//! One project: its record, its sandbox's power and its events.

use reqwest::{Method, RequestBuilder};
use sablon_protocol::api::{KeepAlive, Page, Project, ProjectChanges, StateEvent};

use crate::{
    Client, Result, Stream,
    request::{done, events, json, parse, segment},
};

/// A handle on one project. Making it sends nothing.
#[derive(Clone)]
pub struct ProjectClient {
    client: Client,
    path: String,
}

/// What can be asked of a sandbox with no confirmation.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Power {
    Open,
    Start,
    Pause,
    Restart,
    Stop,
    Archive,
}

impl Power {
    fn route(self) -> &'static str {
        match self {
            Self::Open => "/sandbox/open",
            Self::Start => "/sandbox/start",
            Self::Pause => "/sandbox/pause",
            Self::Restart => "/sandbox/restart",
            Self::Stop => "/sandbox/stop",
            Self::Archive => "/sandbox/archive",
        }
    }
}

impl Client {
    pub fn project(&self, name_or_id: impl ToString) -> ProjectClient {
        let path = format!("/projects/{}", segment(&name_or_id.to_string()));
        ProjectClient { client: self.clone(), path }
    }
}

impl ProjectClient {
    /// A request with the token, to a path under the project's that is already encoded.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, &format!("{}{path}", self.path))
    }

    pub async fn get(&self) -> Result<Project> {
        json(self.request(Method::GET, "")).await
    }

    pub async fn change(&self, changes: &ProjectChanges) -> Result<Project> {
        json(self.request(Method::PATCH, "").json(changes)).await
    }

    /// Removes the project itself. `confirm` is its name.
    pub async fn remove(&self, confirm: &str) -> Result<()> {
        done(self.request(Method::DELETE, "").query(&[("confirm", confirm)])).await
    }

    /// Answers once the sandbox has settled.
    pub async fn power(&self, power: Power) -> Result<Project> {
        json(self.request(Method::POST, power.route())).await
    }

    /// Answers once the request is accepted.
    pub async fn power_without_waiting(&self, power: Power) -> Result<Project> {
        json(self.request(Method::POST, power.route()).query(&[("wait", false)])).await
    }

    pub async fn open(&self) -> Result<Project> {
        self.power(Power::Open).await
    }

    pub async fn start(&self) -> Result<Project> {
        self.power(Power::Start).await
    }

    pub async fn pause(&self) -> Result<Project> {
        self.power(Power::Pause).await
    }

    pub async fn restart(&self) -> Result<Project> {
        self.power(Power::Restart).await
    }

    pub async fn stop(&self) -> Result<Project> {
        self.power(Power::Stop).await
    }

    pub async fn archive(&self) -> Result<Project> {
        self.power(Power::Archive).await
    }

    pub async fn keep_alive(&self, seconds: f64) -> Result<Project> {
        json(self.request(Method::POST, "/sandbox/keep-alive").json(&KeepAlive { seconds })).await
    }

    /// Deletes the sandbox with every file, and keeps the project. `confirm` is its name.
    pub async fn delete(&self, confirm: &str) -> Result<Project> {
        json(self.request(Method::DELETE, "/sandbox").query(&[("confirm", confirm)])).await
    }

    /// The latest changes of state, the newest first.
    pub async fn timeline(&self, limit: u32) -> Result<Page<StateEvent>> {
        json(self.request(Method::GET, "/timeline").query(&[("limit", limit)])).await
    }

    /// Begins with the present state, or resumes after the event with the given id.
    pub async fn events(&self, after: Option<u64>) -> Result<Stream<StateEvent>> {
        let mut request = self.request(Method::GET, "/events");
        if let Some(id) = after {
            request = request.header("last-event-id", id);
        }
        events(request, |name, data| (name == "state").then(|| parse(data))).await
    }
}

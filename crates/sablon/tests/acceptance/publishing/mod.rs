//! Publishing: real builds, and real requests to what they become.

mod checks;
mod data;
pub(crate) mod dockerfile;
mod handover;
mod images;
mod life;
mod outbound;
mod recognised;

use bytes::Bytes;
use futures::TryStreamExt;
use reqwest::{Client, RequestBuilder};
use sablon_client::{AppClient, Error, Stream};
use sablon_protocol::{
    Code,
    api::{AppChanges, NewRelease, Release},
};
use sablon_testbed::{Method, PATIENCE, Project, Sablon};
use serde_json::{Value, from_value, json};

/// One app of a project, from outside.
pub(crate) struct App {
    pub(crate) project: Project,
    name: &'static str,
    pub(crate) api: AppClient,
    host: String,
    http: Client,
}

impl App {
    pub(crate) async fn of(project: &Project, name: &'static str) -> Self {
        let api = project.api.app(name);
        let host = api.change(&AppChanges::default()).await.unwrap().url.replace("http://", "");
        let http = Client::builder().no_proxy().timeout(PATIENCE).build().unwrap();
        Self { project: project.clone(), name, api, host, http }
    }

    /// `server.js`, whose edition `one` is live.
    pub(crate) async fn published(sablon: &Sablon, project: &str) -> Self {
        let app = Self::with_server(sablon, project).await;
        app.publish_edition("one").await.unwrap();
        app
    }

    async fn with_server(sablon: &Sablon, project: &str) -> Self {
        let app = Self::of(&sablon.project(project).await, "web").await;
        app.write("server.js", include_str!("server.js")).await;
        app.write("edition.txt", "one").await;
        app
    }

    async fn write(&self, path: &str, text: &str) {
        self.project.api.write_file(path, text.to_owned()).await.unwrap();
    }

    fn request_with(&self, plan: Value) -> NewRelease {
        from_value(json!({ "app": self.name, "plan": plan })).unwrap()
    }

    async fn try_publish(&self, plan: Value) -> Result<Release, Error> {
        self.project.api.publish(&self.request_with(plan), true).await
    }

    /// Gives the build log.
    pub(crate) async fn publish(&self, plan: Value) -> String {
        let outcome = self.try_publish(plan).await;
        let log = self.last_build_log().await;
        assert_eq!(
            outcome.unwrap_or_else(|error| panic!("{error}\n{log}")).url,
            format!("http://{}", self.host)
        );
        log
    }

    pub(crate) async fn publish_edition(&self, edition: &str) -> Result<Release, Error> {
        self.write("edition.txt", edition).await;
        self.try_publish(Value::Null).await
    }

    pub(crate) async fn last_build_log(&self) -> String {
        let Some(last) = self.api.releases().await.unwrap().into_iter().next() else {
            return String::new();
        };
        self.api.log(Some(last.number), true).await.unwrap().text().await.unwrap()
    }

    pub(crate) async fn change(&self, changes: Value) -> Result<sablon_protocol::api::App, Error> {
        self.api.change(&from_value(changes).unwrap()).await
    }

    async fn history(&self) -> String {
        let releases = self.api.releases().await.unwrap();
        releases.iter().rev().map(|it| it.state.to_string()).collect::<Vec<_>>().join(" ")
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("http://127.0.0.1:7420{path}")).header("host", &self.host)
    }

    async fn status(&self, path: &str) -> u16 {
        self.request(Method::GET, path).send().await.unwrap().status().as_u16()
    }

    pub(crate) async fn get(&self, path: &str) -> String {
        let response = self.request(Method::GET, path).send().await.unwrap();
        let (status, text) = (response.status(), response.text().await.unwrap());
        assert_eq!(status, 200, "{path}: {text}");
        text
    }
}

/// Gives the detail.
#[track_caller]
fn refusal<T: std::fmt::Debug>(outcome: Result<T, Error>, expected: Code) -> String {
    match outcome {
        Err(Error::Problem { code, detail }) if code == expected => detail,
        other => panic!("{other:?}, and not {expected}"),
    }
}

async fn whole(stream: Result<Stream<Bytes>, Error>) -> Vec<u8> {
    stream.unwrap().try_collect::<Vec<_>>().await.unwrap().concat()
}

/// The files of the data folder that hold what apps have built, packed or not.
fn files_of_apps(sablon: &Sablon) -> String {
    let list = format!(
        "cd {}; find shelves server/apps -type f 2>/dev/null || true",
        sablon.data_dir().display()
    );
    crate::network::world::sh(&list)
}

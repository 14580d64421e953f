//! Publishing, and a project's published apps.

use bytes::Bytes;
use reqwest::{Body, Method, RequestBuilder};
use sablon_protocol::api::{
    App, AppChanges, Domain, NewRelease, Push, Pushed, Release, Review, Rollback,
};

use crate::{
    Log, ProjectClient, Result, Stream,
    request::{body, done, items, json, segment, send},
};

#[derive(Clone)]
pub struct AppClient {
    project: ProjectClient,
    name: String,
}

impl ProjectClient {
    pub async fn review(&self, new: &NewRelease) -> Result<Review> {
        json(self.request(Method::POST, "/publish/review").json(new)).await
    }

    /// Returns once the release is live, or without `wait` once its build has begun.
    pub async fn publish(&self, new: &NewRelease, wait: bool) -> Result<Release> {
        json(self.request(Method::POST, "/publish").query(&[("wait", wait)]).json(new)).await
    }

    pub async fn apps(&self) -> Result<Vec<App>> {
        items(self.request(Method::GET, "/apps")).await
    }

    pub fn app(&self, name: &str) -> AppClient {
        AppClient { project: self.clone(), name: name.into() }
    }
}

impl AppClient {
    fn request(&self, method: Method, rest: &str) -> RequestBuilder {
        self.project.request(method, &format!("/apps/{}{rest}", segment(&self.name)))
    }

    pub async fn get(&self) -> Result<App> {
        json(self.request(Method::GET, "")).await
    }

    pub async fn change(&self, changes: &AppChanges) -> Result<App> {
        json(self.request(Method::PATCH, "").json(changes)).await
    }

    pub async fn remove(&self, confirm: &str) -> Result<()> {
        done(self.request(Method::DELETE, "").query(&[("confirm", confirm)])).await
    }

    pub async fn domains(&self) -> Result<Vec<Domain>> {
        items(self.request(Method::GET, "/domains")).await
    }

    /// Also checks again one that it has.
    pub async fn add_domain(&self, name: &str) -> Result<Domain> {
        json(self.request(Method::PUT, &format!("/domains/{}", segment(name)))).await
    }

    pub async fn remove_domain(&self, name: &str) -> Result<()> {
        done(self.request(Method::DELETE, &format!("/domains/{}", segment(name)))).await
    }

    pub async fn cancel(&self) -> Result<()> {
        done(self.request(Method::POST, "/cancel")).await
    }

    pub async fn unpublish(&self) -> Result<App> {
        json(self.request(Method::POST, "/unpublish")).await
    }

    pub async fn roll_back(&self, release: Option<u32>) -> Result<Release> {
        json(self.request(Method::POST, "/rollback").json(&Rollback { release })).await
    }

    pub async fn releases(&self) -> Result<Vec<Release>> {
        items(self.request(Method::GET, "/releases")).await
    }

    pub async fn release(&self, number: u32) -> Result<Release> {
        json(self.request(Method::GET, &format!("/releases/{number}"))).await
    }

    /// That release's build log, or with none what the live release has written.
    pub async fn log(&self, build: Option<u32>, follow: bool) -> Result<Log> {
        let release = build.map(|number| format!("/releases/{number}")).unwrap_or_default();
        Log::read(self.request(Method::GET, &format!("{release}/logs")), 0, follow).await
    }

    pub async fn download_data(&self) -> Result<Stream<Bytes>> {
        send(self.request(Method::GET, "/data")).await.map(body)
    }

    pub async fn restore_data(&self, zip: impl Into<Body>, confirm: &str) -> Result<App> {
        json(self.request(Method::PUT, "/data").query(&[("confirm", confirm)]).body(zip)).await
    }

    pub async fn forget_builds(&self) -> Result<()> {
        done(self.request(Method::DELETE, "/builds")).await
    }

    pub async fn export(&self, number: u32) -> Result<Stream<Bytes>> {
        send(self.request(Method::GET, &format!("/releases/{number}/image"))).await.map(body)
    }

    pub async fn push(&self, number: u32, to: &Push) -> Result<Pushed> {
        json(self.request(Method::POST, &format!("/releases/{number}/push")).json(to)).await
    }
}

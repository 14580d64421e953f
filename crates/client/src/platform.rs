//! Calls that concern the whole server: its projects, starters, image and sign-in.

use reqwest::{Body, Method, RequestBuilder, header};
use sablon_protocol::{
    api::{Image, ImageReference, NewProject, Page, Project, ProjectFilter, SignInLink},
    machine::Starter,
};

use crate::{
    Client, Result,
    request::{done, items, json},
};

impl Client {
    /// Succeeds once sandboxes can start.
    pub async fn health(&self) -> Result<()> {
        done(self.http.get(format!("{}/healthz", self.url))).await
    }

    pub async fn create_project(&self, new: &NewProject) -> Result<Project> {
        json(self.creation(new)).await
    }

    /// Safe to repeat: the same key gives the same project.
    pub async fn create_project_once(&self, new: &NewProject, key: &str) -> Result<Project> {
        json(self.creation(new).header("idempotency-key", key)).await
    }

    fn creation(&self, new: &NewProject) -> RequestBuilder {
        self.request(Method::POST, "/projects").json(new)
    }

    pub async fn projects_page(&self, filter: &ProjectFilter) -> Result<Page<Project>> {
        json(self.request(Method::GET, "/projects").query(filter)).await
    }

    /// The projects of every page.
    pub async fn projects(&self, filter: &ProjectFilter) -> Result<Vec<Project>> {
        let mut filter = filter.clone();
        let mut projects = Vec::new();
        loop {
            let page = self.projects_page(&filter).await?;
            projects.extend(page.items);
            filter.after = page.next;
            if filter.after.is_none() {
                return Ok(projects);
            }
        }
    }

    pub async fn starters(&self) -> Result<Vec<Starter>> {
        items(self.request(Method::GET, "/starters")).await
    }

    pub async fn image(&self) -> Result<Image> {
        json(self.request(Method::GET, "/image")).await
    }

    pub async fn set_image(&self, reference: &str) -> Result<Image> {
        let reference = ImageReference { reference: reference.to_owned() };
        json(self.request(Method::PUT, "/image").json(&reference)).await
    }

    /// Takes a tar of an OCI layout.
    pub async fn upload_image(&self, tar: impl Into<Body>) -> Result<Image> {
        let request = self.request(Method::PUT, "/image/layout");
        json(request.header(header::CONTENT_TYPE, "application/x-tar").body(tar)).await
    }

    pub async fn reset_image(&self) -> Result<Image> {
        json(self.request(Method::DELETE, "/image")).await
    }

    pub async fn sign_in_link(&self) -> Result<SignInLink> {
        json(self.request(Method::POST, "/sign-in-links")).await
    }
}

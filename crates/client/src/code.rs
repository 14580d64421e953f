//! Code that goes out as a zip, and projects made from files that exist.

use bytes::Bytes;
use reqwest::{Body, Method};
use sablon_protocol::api::{CodeSummary, Duplicate, NewProject, PROJECT_HEADER, Project};

use crate::{
    Client, Error, ProjectClient, Result, Stream,
    request::{body, json, segment, send},
};

impl Client {
    pub async fn import_zip(&self, new: &NewProject, zip: impl Into<Body>) -> Result<Project> {
        let new = segment(&serde_json::to_string(new).map_err(Error::broken)?);
        json(self.request(Method::POST, "/imports/zip").header(PROJECT_HEADER, new).body(zip)).await
    }
}

impl ProjectClient {
    pub async fn duplicate(&self, name: Option<String>) -> Result<Project> {
        json(self.request(Method::POST, "/duplicate").json(&Duplicate { name })).await
    }

    pub async fn download_code(&self) -> Result<Stream<Bytes>> {
        send(self.request(Method::GET, "/download")).await.map(body)
    }

    pub async fn summarise_code(&self) -> Result<CodeSummary> {
        json(self.request(Method::GET, "/download/summary")).await
    }
}

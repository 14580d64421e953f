//! Every file of a project as one zip, and recovering from a restore that failed.

use bytes::Bytes;
use reqwest::{Body, Method};
use sablon_protocol::api::Project;

use crate::{
    ProjectClient, Result, Stream,
    request::{body, json, send},
};

impl ProjectClient {
    pub async fn download_all(&self) -> Result<Stream<Bytes>> {
        send(self.request(Method::GET, "/archive")).await.map(body)
    }

    /// With `salvage`, a zip that is damaged too gives what can be read of it.
    pub async fn supply(&self, zip: impl Into<Body>, salvage: bool) -> Result<Project> {
        json(self.request(Method::PUT, "/archive").query(&[("salvage", salvage)]).body(zip)).await
    }

    pub async fn salvage(&self) -> Result<Project> {
        json(self.request(Method::POST, "/archive/salvage")).await
    }
}

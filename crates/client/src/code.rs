//! A project's code as a zip.

use bytes::Bytes;
use reqwest::Method;
use sablon_protocol::api::CodeSummary;

use crate::{
    ProjectClient, Result, Stream,
    request::{body, json, send},
};

impl ProjectClient {
    pub async fn download_code(&self) -> Result<Stream<Bytes>> {
        send(self.request(Method::GET, "/download")).await.map(body)
    }

    pub async fn summarise_code(&self) -> Result<CodeSummary> {
        json(self.request(Method::GET, "/download/summary")).await
    }
}

//! What projects have used, and what a sandbox uses now.

use bytes::Bytes;
use reqwest::{Method, RequestBuilder, header};
use sablon_protocol::api::{Metrics, Usage, UsageQuery};

use crate::{
    Client, Error, ProjectClient, Result,
    request::{json, send},
};

impl Client {
    /// Of the project with that name or id, or else of all.
    pub async fn usage(&self, project: Option<&str>, query: &UsageQuery) -> Result<Usage> {
        json(self.usage_request(project, query)).await
    }

    pub async fn usage_csv(&self, project: Option<&str>, query: &UsageQuery) -> Result<Bytes> {
        let request = self.usage_request(project, query).header(header::ACCEPT, "text/csv");
        send(request).await?.bytes().await.map_err(Error::broken)
    }

    fn usage_request(&self, project: Option<&str>, query: &UsageQuery) -> RequestBuilder {
        match project {
            Some(project) => self.project(project).request(Method::GET, "/usage").query(query),
            None => self.request(Method::GET, "/usage").query(query),
        }
    }
}

impl ProjectClient {
    pub async fn metrics(&self) -> Result<Metrics> {
        json(self.request(Method::GET, "/metrics")).await
    }
}

//! Versions of a project's code.

use reqwest::Method;
use sablon_protocol::{
    Id,
    api::{Diff, NewVersion, Restored, Version},
};

use crate::{
    ProjectClient, Result,
    request::{done, items, json},
};

impl ProjectClient {
    /// The newest first.
    pub async fn versions(&self) -> Result<Vec<Version>> {
        items(self.request(Method::GET, "/versions")).await
    }

    pub async fn save_version(&self, label: &str) -> Result<Version> {
        json(self.request(Method::POST, "/versions").json(&NewVersion { label: label.into() }))
            .await
    }

    pub async fn diff(&self, from: Option<&Id>, to: &Id) -> Result<Diff> {
        let request = self.request(Method::GET, &format!("/versions/{to}/diff"));
        json(request.query(&[("from", from)])).await
    }

    pub async fn restore_version(&self, id: &Id) -> Result<Restored> {
        json(self.request(Method::POST, &format!("/versions/{id}/restore"))).await
    }

    pub async fn remove_version(&self, id: &Id) -> Result<()> {
        done(self.request(Method::DELETE, &format!("/versions/{id}"))).await
    }
}

//! Named images and snapshots.

use reqwest::Method;
use sablon_protocol::api::{NewTemplate, Template};

use crate::{
    Client, Result,
    request::{done, items, json, segment},
};

impl Client {
    pub async fn add_template(&self, new: &NewTemplate) -> Result<Template> {
        json(self.request(Method::POST, "/templates").json(new)).await
    }

    pub async fn templates(&self) -> Result<Vec<Template>> {
        items(self.request(Method::GET, "/templates")).await
    }

    pub async fn remove_template(&self, name: &str) -> Result<()> {
        done(self.request(Method::DELETE, &format!("/templates/{}", segment(name)))).await
    }
}

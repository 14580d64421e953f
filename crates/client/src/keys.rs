//! Tokens for programs.

use reqwest::Method;
use sablon_protocol::api::{Key, NewKey};

use crate::{
    Client, Result,
    request::{done, items, json, segment},
};

impl Client {
    pub async fn add_key(&self, new: &NewKey) -> Result<Key> {
        json(self.request(Method::POST, "/tokens").json(new)).await
    }

    pub async fn keys(&self) -> Result<Vec<Key>> {
        items(self.request(Method::GET, "/tokens")).await
    }

    pub async fn revoke_key(&self, id: &str) -> Result<()> {
        done(self.request(Method::DELETE, &format!("/tokens/{}", segment(id)))).await
    }
}

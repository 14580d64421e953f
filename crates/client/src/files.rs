//! A project's files. Every path is relative to `/workspace`.

use bytes::Bytes;
use reqwest::{Body, Method, RequestBuilder};
use sablon_protocol::api::{Change, Entry, Listing, Matches, Move, Search};

use crate::{
    Error, ProjectClient, Result, Stream,
    request::{body, done, events, json, parse, segment, send},
};

impl ProjectClient {
    fn file(&self, method: Method, path: &str) -> RequestBuilder {
        self.request(method, &format!("/files/{}", segment(path)))
    }

    pub async fn read_file(&self, path: &str) -> Result<Bytes> {
        send(self.file(Method::GET, path)).await?.bytes().await.map_err(Error::broken)
    }

    pub async fn stream_file(&self, path: &str) -> Result<Stream<Bytes>> {
        send(self.file(Method::GET, path)).await.map(body)
    }

    pub async fn write_file(&self, path: &str, content: impl Into<Body>) -> Result<Entry> {
        json(self.file(Method::PUT, path).body(content)).await
    }

    pub async fn delete_file(&self, path: &str) -> Result<()> {
        done(self.file(Method::DELETE, path)).await
    }

    pub async fn move_file(&self, change: &Move) -> Result<()> {
        done(self.request(Method::POST, "/move").json(change)).await
    }

    pub async fn list_folder(&self, path: &str) -> Result<Listing> {
        json(self.request(Method::GET, "/folder").query(&[("path", path)])).await
    }

    pub async fn search(&self, search: &Search) -> Result<Matches> {
        json(self.request(Method::GET, "/search").query(search)).await
    }

    /// Returns once the folder is being watched.
    pub async fn watch(&self, path: &str) -> Result<Stream<Change>> {
        let request = self.request(Method::GET, "/changes").query(&[("path", path)]);
        events(request, |name, data| (name == "change").then(|| parse(data))).await
    }
}

//! A project's own Git repository, and its remote.

use reqwest::Method;
use sablon_protocol::api::{
    GitAction, GitConnection, GitImport, GitStatus, NewRemote, Project, Remote,
};

use crate::{
    Client, ProjectClient, Result,
    request::{done, json},
};

impl Client {
    pub async fn import_repository(&self, from: &GitImport) -> Result<Project> {
        json(self.request(Method::POST, "/imports/git").json(from)).await
    }
}

impl ProjectClient {
    pub async fn remote(&self) -> Result<Option<Remote>> {
        Ok(json::<GitConnection>(self.request(Method::GET, "/git/remote")).await?.remote)
    }

    pub async fn connect(&self, new: &NewRemote) -> Result<Remote> {
        json(self.request(Method::PUT, "/git/remote").json(new)).await
    }

    pub async fn disconnect(&self) -> Result<()> {
        done(self.request(Method::DELETE, "/git/remote")).await
    }

    pub async fn git_status(&self) -> Result<GitStatus> {
        json(self.request(Method::GET, "/git")).await
    }

    pub async fn git(&self, action: &GitAction) -> Result<GitStatus> {
        json(self.request(Method::POST, "/git").json(action)).await
    }
}

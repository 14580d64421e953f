//! The whole server, for its operators.

use reqwest::Method;
use sablon_protocol::api::{
    NewTeam, Overview, Page, Paging, SignInLink, Team, TeamChanges, TeamProject, User, UserChanges,
};
use serde::de::DeserializeOwned;

use crate::{
    Client, Result,
    request::{done, json, segment},
};

impl Client {
    pub async fn overview(&self) -> Result<Overview> {
        json(self.request(Method::GET, "/admin/overview")).await
    }

    pub async fn every_project(&self) -> Result<Vec<TeamProject>> {
        self.every_page("/admin/projects").await
    }

    pub async fn teams(&self) -> Result<Vec<Team>> {
        self.every_page("/admin/teams").await
    }

    pub async fn add_team(&self, new: &NewTeam) -> Result<Team> {
        json(self.request(Method::POST, "/admin/teams").json(new)).await
    }

    pub async fn change_team(&self, team: &str, changes: &TeamChanges) -> Result<Team> {
        let path = format!("/admin/teams/{}", segment(team));
        json(self.request(Method::PATCH, &path).json(changes)).await
    }

    pub async fn remove_team(&self, team: &str) -> Result<()> {
        done(self.request(Method::DELETE, &format!("/admin/teams/{}", segment(team)))).await
    }

    pub async fn users(&self) -> Result<Vec<User>> {
        self.every_page("/admin/users").await
    }

    pub async fn change_user(&self, user: &str, changes: &UserChanges) -> Result<User> {
        let path = format!("/admin/users/{}", segment(user));
        json(self.request(Method::PATCH, &path).json(changes)).await
    }

    pub async fn reset_user(&self, user: &str) -> Result<SignInLink> {
        json(self.request(Method::POST, &format!("/admin/users/{}/reset", segment(user)))).await
    }

    pub async fn remove_user(&self, user: &str) -> Result<()> {
        done(self.request(Method::DELETE, &format!("/admin/users/{}", segment(user)))).await
    }

    async fn every_page<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>> {
        let (mut all, mut paging) = (Vec::new(), Paging { after: None, limit: Some(1000) });
        loop {
            let page: Page<T> = json(self.request(Method::GET, path).query(&paging)).await?;
            all.extend(page.items);
            paging.after = page.next;
            if paging.after.is_none() {
                return Ok(all);
            }
        }
    }
}

//! The caller's account and team.

use reqwest::Method;
use sablon_protocol::api::{
    AccountChanges, AuditEntry, Delivery, Invitation, Me, Member, MemberChanges, NewInvitation,
    NewWebhook, Page, Paging, Role, Team, User, Webhook,
};

use crate::{
    Client, Result,
    request::{done, items, json, segment},
};

impl Client {
    pub async fn me(&self) -> Result<Me> {
        json(self.request(Method::GET, "/me")).await
    }

    pub async fn change_account(&self, changes: &AccountChanges) -> Result<User> {
        json(self.request(Method::PATCH, "/me").json(changes)).await
    }

    pub async fn team(&self) -> Result<Team> {
        json(self.request(Method::GET, "/team")).await
    }

    pub async fn members(&self) -> Result<Vec<Member>> {
        items(self.request(Method::GET, "/members")).await
    }

    pub async fn change_member(&self, user: &str, role: Role) -> Result<Member> {
        let request = self.request(Method::PATCH, &format!("/members/{}", segment(user)));
        json(request.json(&MemberChanges { role })).await
    }

    pub async fn remove_member(&self, user: &str) -> Result<()> {
        done(self.request(Method::DELETE, &format!("/members/{}", segment(user)))).await
    }

    pub async fn invite(&self, new: &NewInvitation) -> Result<Invitation> {
        json(self.request(Method::POST, "/invitations").json(new)).await
    }

    pub async fn invitations(&self) -> Result<Vec<Invitation>> {
        items(self.request(Method::GET, "/invitations")).await
    }

    pub async fn withdraw_invitation(&self, id: &str) -> Result<()> {
        done(self.request(Method::DELETE, &format!("/invitations/{}", segment(id)))).await
    }

    /// The team's, or for an operator the whole server's.
    pub async fn audit(&self, whole: bool, paging: &Paging) -> Result<Page<AuditEntry>> {
        let path = if whole { "/admin/audit" } else { "/audit" };
        json(self.request(Method::GET, path).query(paging)).await
    }

    pub async fn add_webhook(&self, new: &NewWebhook) -> Result<Webhook> {
        json(self.request(Method::POST, "/webhooks").json(new)).await
    }

    pub async fn webhooks(&self) -> Result<Vec<Webhook>> {
        items(self.request(Method::GET, "/webhooks")).await
    }

    pub async fn remove_webhook(&self, id: &str) -> Result<()> {
        done(self.request(Method::DELETE, &format!("/webhooks/{}", segment(id)))).await
    }

    pub async fn deliveries(&self, webhook: &str) -> Result<Vec<Delivery>> {
        items(self.request(Method::GET, &format!("/webhooks/{}/deliveries", segment(webhook))))
            .await
    }
}

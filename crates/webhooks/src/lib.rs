//! Tells a team's own servers of changes of state and of usage.
//!
//! The store enters each event in the transaction that makes it true. From there it is sent until it
//! is accepted, so a receiver may get it twice, and never misses one that a crash fell upon.

mod sending;
mod signing;

use sablon_accounts::Caller;
use sablon_egress::Egress;
use sablon_protocol::{
    Code, Id, Result,
    api::{Delivery, EventKind, NewWebhook, Role, Webhook, checks::require},
};
use sablon_store::Store;

use self::{sending::Courier, signing::Signer};

const MAX_WEBHOOKS: usize = 20;

#[derive(Clone)]
pub struct Webhooks {
    store: Store,
    egress: Egress,
    signer: Signer,
}

impl Webhooks {
    pub fn open(store: Store, egress: Egress, secret_key: [u8; 32]) -> Self {
        let this = Self { store, egress, signer: Signer::new(secret_key) };
        tokio::spawn(Courier::deliver_for(this.clone()));
        this
    }

    pub async fn add(&self, owner: &Caller, new: NewWebhook) -> Result<Webhook> {
        owner.require(if new.all_teams { Role::Operator } else { Role::Owner })?;
        require(self.list(owner).await?.len() < MAX_WEBHOOKS, || {
            format!("A team has at most {MAX_WEBHOOKS} webhooks. Remove one first.")
        })?;
        let events = new.events.unwrap_or(vec![EventKind::State, EventKind::Usage]);
        require(!events.is_empty(), || "Choose at least one kind of event.".into())?;
        let (url, is_trusted) = (address(&new.url)?, owner.role() == Role::Operator);
        if !is_trusted {
            self.require_open(&url).await?;
        }
        let (id, created_at) = (Id::random(), sablon_store::now());
        let secret = Some(self.signer.secret_of(&id));
        let webhook =
            Webhook { id, url: url.into(), events, all_teams: new.all_teams, created_at, secret };
        self.store.add_webhook(owner.owner(), &webhook, is_trusted).await.map(|()| webhook)
    }

    /// Only an operator sees those that are for every team.
    pub async fn list(&self, owner: &Caller) -> Result<Vec<Webhook>> {
        owner.require(Role::Owner)?;
        let mut webhooks = self.store.webhooks(owner.owner()).await?;
        webhooks.retain(|webhook| !webhook.all_teams || owner.role() == Role::Operator);
        Ok(webhooks)
    }

    pub async fn remove(&self, owner: &Caller, id: &Id) -> Result<()> {
        self.require_own(owner, id).await?;
        self.store.remove_webhook(id).await
    }

    pub async fn deliveries(&self, owner: &Caller, id: &Id) -> Result<Vec<Delivery>> {
        self.require_own(owner, id).await?;
        self.store.deliveries(id).await
    }

    async fn require_own(&self, owner: &Caller, id: &Id) -> Result<()> {
        let is_own = self.list(owner).await?.iter().any(|webhook| webhook.id == *id);
        let missing = || Code::NotFound.because(format!("There is no webhook {id}."));
        is_own.then_some(()).ok_or_else(missing)
    }

    async fn require_open(&self, url: &reqwest::Url) -> Result<()> {
        self.egress.resolve(url.host_str().unwrap_or_default(), 0).await.map(drop)
    }
}

fn address(text: &str) -> Result<reqwest::Url> {
    let url = reqwest::Url::parse(text).ok().filter(|url| {
        matches!(url.scheme(), "http" | "https") && url.password().is_none() && text.len() <= 2048
    });
    url.ok_or_else(|| {
        Code::InvalidRequest.because(
            "A webhook's address begins with https:// or http://, has no password, and is at \
             most 2,048 bytes long.",
        )
    })
}

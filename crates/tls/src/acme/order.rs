//! One order of one certificate.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use instant_acme::{
    Account, AuthorizationStatus, ChallengeType, Identifier, NewAccount, NewOrder, Order,
    OrderStatus, RetryPolicy,
};
use sablon_lifecycle::Sealed;
use sablon_store::Choice;
use serde::{Deserialize, Serialize};
use tokio::time::timeout;

use super::Keeper;
use crate::Pem;

const LONGEST_ORDER: Duration = Duration::from_mins(3);
const POLLING: RetryPolicy = RetryPolicy::new().backoff(1.3).timeout(Duration::from_secs(80));

#[derive(Serialize, Deserialize)]
struct StoredAccount {
    authority: String,
    email: Option<String>,
    credentials: Sealed,
}

impl Choice for StoredAccount {
    const NAME: &str = "acme_account";
}

impl Keeper {
    /// `attempt` counts from 1.
    pub(super) async fn order(&self, name: &str, attempt: u32) -> Result<Pem> {
        // In turn, since a firewall or a CDN may stand in the way of either.
        let check = if name.starts_with('*') {
            ChallengeType::Dns01
        } else if self.authority.checks_by_http && attempt.is_multiple_of(2) {
            ChallengeType::Http01
        } else {
            ChallengeType::TlsAlpn01
        };
        let outcome = timeout(LONGEST_ORDER, self.order_by(name, check)).await;
        self.proofs.withdraw(name);
        outcome.ok().context("the authority did not answer in time")?
    }

    async fn order_by(&self, name: &str, check: ChallengeType) -> Result<Pem> {
        let mut order = self.place_order(name).await?;
        let mut authorizations = order.authorizations();
        while let Some(mut authorization) = authorizations.next().await.transpose()? {
            if authorization.status == AuthorizationStatus::Pending {
                let mut challenge = (authorization.challenge(check.clone()))
                    .with_context(|| format!("the authority does not offer {check:?}"))?;
                self.proofs.show(name, &challenge)?;
                challenge.set_ready().await?;
            }
        }
        let status = order.poll_ready(&POLLING).await;
        if !matches!(status, Ok(OrderStatus::Ready)) {
            let finding = finding(&mut order).await;
            let cause = finding.or(status.err().map(|error| error.to_string()));
            bail!("the authority's check failed ({})", cause.unwrap_or_default());
        }
        let key = order.finalize().await?;
        Ok(Pem { chain: order.poll_certificate(&POLLING).await?, key })
    }

    async fn place_order(&self, name: &str) -> Result<Order> {
        let names = [Identifier::Dns(name.into())];
        let place = async || {
            let account = self.account().await.with_context(|| self.authority.url.clone())?;
            anyhow::Ok(account.new_order(&NewOrder::new(&names)).await?)
        };
        match place().await {
            Err(error) if is_refusal(&error, "accountDoesNotExist") => {
                self.store.choose::<StoredAccount>(None).await?;
                place().await
            }
            placed => placed,
        }
    }

    async fn account(&self) -> Result<Account> {
        let _one_at_a_time = self.signing_in.lock().await;
        let (authority, email) = (self.authority.url.clone(), self.authority.email.clone());
        let builder = match &self.authority.root {
            Some(root) => Account::builder_with_root(root)
                .with_context(|| format!("the account `sablon` cannot use {}", root.display()))?,
            None => Account::builder()?,
        };
        let stored = self.store.chosen::<StoredAccount>().await?;
        let stored = stored.filter(|it| it.authority == authority && it.email == email);
        if let Some(credentials) = stored.and_then(|it| self.vault.open(&it.credentials)) {
            return Ok(builder.from_credentials(serde_json::from_str(&credentials)?).await?);
        }
        let contact = email.as_ref().map(|email| format!("mailto:{email}"));
        let contact = contact.as_deref();
        let new = NewAccount {
            contact: contact.as_slice(),
            terms_of_service_agreed: true,
            only_return_existing: false,
        };
        let (account, credentials) = builder.create(&new, authority.clone(), None).await?;
        let credentials = self.vault.seal(&serde_json::to_string(&credentials)?)?;
        self.store.choose(Some(&StoredAccount { authority, email, credentials })).await?;
        Ok(account)
    }
}

/// What the authority found in place of the proof.
async fn finding(order: &mut Order) -> Option<String> {
    let mut authorizations = order.authorizations();
    let mut authorization = authorizations.next().await?.ok()?;
    let challenges = &authorization.refresh().await.ok()?.challenges;
    challenges.iter().find_map(|challenge| challenge.error.as_ref()?.detail.clone())
}

/// `kind` is one of RFC 8555's error types.
pub(super) fn is_refusal(error: &anyhow::Error, kind: &str) -> bool {
    let Some(instant_acme::Error::Api(problem)) = error.downcast_ref() else { return false };
    problem.r#type.as_deref().and_then(|it| it.rsplit(':').next()) == Some(kind)
}

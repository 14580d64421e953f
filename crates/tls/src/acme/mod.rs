//! Keeps the certificates that an authority has issued, and orders those that are due.

mod order;
mod proofs;
mod record;

use std::{collections::HashMap, path::PathBuf, sync::Arc, time::Duration};

use jiff::Timestamp;
use parking_lot::Mutex;
use sablon_protocol::Result;
use sablon_sandboxes::Vault;
use sablon_store::Store;
use serde::{Deserialize, Serialize};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

pub(crate) use self::proofs::ALPN_PROTOCOL;
use self::{
    proofs::Proofs,
    record::{Record, over_budget},
};
use crate::{Certificate, certificate::wildcard_over, is_delegated};

pub const LETS_ENCRYPT: &str = "https://acme-v02.api.letsencrypt.org/directory";
const ROUND: Duration = Duration::from_secs(10);
/// How long somebody waits for an order, which goes on without them.
const PATIENCE: Duration = Duration::from_secs(25);

#[derive(Clone, Serialize, Deserialize)]
pub struct Authority {
    pub url: String,
    pub email: Option<String>,
    /// What signs the authority's own HTTPS, in place of the host's roots.
    pub root: Option<PathBuf>,
    /// Whether we listen for its checks over plain HTTP, and over DNS.
    pub checks_by_http: bool,
    pub checks_by_dns: bool,
}

pub(crate) struct Keeper {
    pub(crate) domain: String,
    pub(crate) proofs: Proofs,
    authority: Authority,
    store: Store,
    vault: Vault,
    entries: Mutex<HashMap<String, Entry>>,
    /// So that orders that begin together make one account.
    signing_in: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct Entry {
    record: Record,
    certificate: Option<Certificate>,
    /// Cancelled when the order that is under way has ended.
    order: Option<CancellationToken>,
}

impl Keeper {
    pub(crate) async fn open(
        store: Store,
        vault: Vault,
        domain: &str,
        authority: Authority,
    ) -> Result<Self> {
        let mut entries = HashMap::new();
        for (name, mut record) in store.certificates::<Record>(&authority.url).await? {
            if record.is_stale(Timestamp::now()) {
                // On a full disk it goes at the next start-up.
                _ = store.remove_certificate(&authority.url, &name).await;
                continue;
            }
            let certificate = record.open(&vault);
            entries.insert(name, Entry { record, certificate, order: None });
        }
        Ok(Self {
            domain: domain.into(),
            proofs: Proofs::default(),
            authority,
            store,
            vault,
            entries: entries.into(),
            signing_in: Default::default(),
        })
    }

    pub(crate) async fn keep_ours(self: &Arc<Self>, is_needed: impl Fn(&str) -> bool) {
        let wildcard = self.wildcard();
        loop {
            if is_needed(&self.domain) {
                self.order_if_due(&self.domain, false);
            }
            if self.authority.checks_by_dns && is_needed(&wildcard) {
                self.order_if_due(&wildcard, false);
                if self.find(&wildcard).is_none() && is_delegated(&self.domain).await == Ok(true) {
                    self.order_if_due(&wildcard, true);
                }
            }
            sleep(ROUND).await;
        }
    }

    pub(crate) fn find(&self, name: &str) -> Option<Certificate> {
        let entries = self.entries.lock();
        [&*wildcard_over(name), name]
            .into_iter()
            .filter_map(|name| entries.get(name)?.certificate.clone())
            .find(|certificate| certificate.expires_at > Timestamp::now())
    }

    /// Whether it has no certificate, or one of its own that is due for renewal.
    pub(crate) fn is_wanting(&self, name: &str) -> bool {
        let is_fresh = |entry: &Entry| entry.record.is_fresh(Timestamp::now());
        self.find(&wildcard_over(name)).is_none()
            && !self.entries.lock().get(name).is_some_and(is_fresh)
    }

    pub(crate) async fn obtain(self: &Arc<Self>, name: &str) {
        let obtain = async {
            let wildcard =
                self.entries.lock().get(&wildcard_over(name)).and_then(|it| it.order.clone());
            if let Some(order) = wildcard.filter(|_| self.find(name).is_none()) {
                order.cancelled().await;
            }
            if self.is_wanting(name)
                && let Some(order) = self.order_if_due(name, true)
                && self.find(name).is_none()
            {
                order.cancelled().await;
            }
        };
        _ = timeout(PATIENCE, obtain).await;
    }

    pub(crate) fn trouble(&self, name: &str) -> String {
        let entries = self.entries.lock();
        match entries.get(name) {
            Some(Entry { order: None, record, .. }) => record.trouble(),
            Some(_) => None,
            None => self.over_budget(&entries, name).map(Into::into),
        }
        .unwrap_or_else(|| "Its certificate is on its way.".into())
    }

    /// Gives the order that is under way, if any. It `is_prompted` by a sign that it could succeed.
    pub(crate) fn order_if_due(
        self: &Arc<Self>,
        name: &str,
        is_prompted: bool,
    ) -> Option<CancellationToken> {
        let (mut entries, now) = (self.entries.lock(), Timestamp::now());
        let known = entries.get(name);
        if let Some(entry) =
            known.filter(|it| it.order.is_some() || !it.record.is_due(now, is_prompted))
        {
            return entry.order.clone();
        }
        if known.is_none_or(|it| it.certificate.is_none())
            && let Some(why) = self.over_budget(&entries, name)
        {
            tracing::debug!("no certificate is ordered for {name}. {why}");
            return None;
        }
        let entry = entries.entry(name.into()).or_default();
        entry.record.begin_attempt(now, is_prompted);
        tokio::spawn(self.clone().attempt(name.into(), entry.record.clone()));
        Some(entry.order.insert(CancellationToken::new()).clone())
    }

    async fn attempt(self: Arc<Self>, name: String, mut record: Record) {
        let ordered = async {
            // It counts as failed until it has succeeded, so a crash loop orders nothing more.
            self.store.save_certificate(&self.authority.url, &name, &record).await?;
            let pem = self.order(&name, record.failures).await?;
            record.keep(&pem, &self.vault, Timestamp::now())
        };
        let outcome = ordered.await;
        let certificate = outcome.inspect_err(|cause| record.fail(cause)).ok();
        // If this fails it is logged, and the certificate serves until the next start-up.
        _ = self.store.save_certificate(&self.authority.url, &name, &record).await;
        let mut entries = self.entries.lock();
        let entry = entries.entry(name.clone()).or_default();
        if let Some(certificate) = certificate {
            tracing::info!("got a certificate for {name}, until {:.0}", certificate.expires_at);
            entry.certificate = Some(certificate);
        } else {
            let advice = match name == self.wildcard() {
                true => " Until then each preview and app needs its own. See `sablon doctor`.",
                false => "",
            };
            tracing::warn!("{name}: {}{advice}", record.trouble().unwrap_or_default());
        }
        entry.record = record;
        entry.order.take().inspect(|order| order.cancel());
    }

    /// Our own two are never held back by what others have used.
    fn over_budget(&self, entries: &HashMap<String, Entry>, name: &str) -> Option<&'static str> {
        let wildcard = self.wildcard();
        let is_under_ours = |name: &str| wildcard_over(name) == wildcard;
        let others = entries.iter().filter(|(other, _)| *other != name);
        let others = others.map(|(name, entry)| (is_under_ours(name), &entry.record));
        over_budget(is_under_ours(name), others, Timestamp::now())
            .filter(|_| name != self.domain && name != wildcard)
    }

    fn wildcard(&self) -> String {
        format!("*.{}", self.domain)
    }
}

//! An app's own domains. A name is the app's once its DNS names that app: pointing at this server
//! is not enough, since every team's apps are here.

use std::{sync::Arc, time::Duration};

use futures::{StreamExt, stream};
use jiff::Timestamp;
use sablon_protocol::{
    Code, Result,
    api::{DnsRecord, Domain, DomainState, is_host_name},
};
use sablon_store::DomainRecord;
use url::Host;

use crate::{App, Publisher};

const MAX_DOMAINS: u32 = 10;
const ROUND: Duration = Duration::from_mins(1);
/// How long after it was last asked for a name's records are looked for.
const WATCH: Duration = Duration::from_hours(48);
const LOOK_UPS_AT_ONCE: usize = 16;

impl Publisher {
    /// The app whose own domain this is. `name` is in lower case.
    pub async fn at_domain(&self, name: &str) -> Result<Option<Arc<App>>> {
        Ok(self.0.store.holder_of_domain(name).await?.and_then(|subdomain| self.at(&subdomain)))
    }

    /// Verifies names as their records appear, and has their certificates renewed.
    pub async fn keep_domains(self) {
        loop {
            let domains = self.0.store.domains(None).await.unwrap_or_default();
            let kept =
                stream::iter(domains).for_each_concurrent(LOOK_UPS_AT_ONCE, |it| self.keep(it));
            kept.await;
            tokio::time::sleep(ROUND).await;
        }
    }

    async fn keep(&self, domain: DomainRecord) {
        let Some(app) = self.at(&domain.subdomain) else { return };
        let is_watched = Timestamp::now() < domain.asked_at + WATCH;
        if (domain.is_verified || (is_watched && app.verify(&domain.name).await == Ok(true)))
            && let Some(certificates) = &self.0.config.certificates
        {
            certificates.keep(&domain.name);
        }
    }
}

impl App {
    pub async fn domains(&self) -> Result<Vec<Domain>> {
        let domains = self.context.store.domains(Some(&self.key.id)).await?;
        Ok(domains.into_iter().map(|it| self.describe_domain(it.name, it.is_verified)).collect())
    }

    /// Looks for its records now, and waits a while for its certificate. It can be repeated.
    pub async fn add_domain(&self, name: &str) -> Result<Domain> {
        let config = &self.context.config;
        let name = outside(&config.domain, host_name(name)?)?;
        if !self.context.store.ask_for_domain(&self.key.id, &name, MAX_DOMAINS).await? {
            let full = format!("An app has at most {MAX_DOMAINS} domains. Remove one first.");
            return Err(Code::InvalidRequest.because(full));
        }
        let is_verified = self.verify(&name).await?;
        if let Some(certificates) = config.certificates.as_ref().filter(|_| is_verified) {
            certificates.obtain(&name).await;
        }
        Ok(self.describe_domain(name, is_verified))
    }

    pub async fn remove_domain(&self, name: &str) -> Result<()> {
        let name = host_name(name)?;
        let was_there = self.context.store.remove_domain(&self.key.id, &name).await?;
        let missing = || Code::NotFound.because(format!("The app has no domain {name}."));
        was_there.then_some(()).ok_or_else(missing)
    }

    /// Whether the name is this app's. It leaves another once its DNS has stopped naming that one.
    async fn verify(&self, name: &str) -> Result<bool> {
        let store = &self.context.store;
        let holder = store.holder_of_domain(name).await?;
        if holder.as_ref() == Some(&self.key.subdomain) {
            return Ok(true);
        }
        let proof = proof_name(name);
        let (aliases, texts) = tokio::join!(sablon_dns::aliases(name), sablon_dns::texts(&proof));
        let is_whole = aliases.is_ok() && texts.is_ok();
        let named = [aliases.unwrap_or_default(), texts.unwrap_or_default()].concat();
        let names = |subdomain: &str| named.contains(&self.host_of(subdomain));
        let is_ours = names(&self.key.subdomain) && holder.is_none_or(|it| is_whole && !names(&it));
        if is_ours {
            store.verify_domain(&self.key.id, name).await?;
        }
        Ok(is_ours)
    }

    fn describe_domain(&self, name: String, is_verified: bool) -> Domain {
        let config = &self.context.config;
        let (host, proof) = (self.host_of(&self.key.subdomain), proof_name(&name));
        let (state, trouble) = if is_verified {
            let lack = config.certificates.as_ref().and_then(|it| it.lack(&name));
            (if lack.is_some() { DomainState::Uncertified } else { DomainState::Ready }, lack)
        } else {
            let todo = format!(
                "At your DNS provider, give {name} a CNAME record with the value {host}. If it can \
                 have none, give it the same addresses as that host, and give {proof} a TXT record \
                 with that value. Remove any such record that names another app."
            );
            (DomainState::Unverified, Some(todo))
        };
        let records = [("CNAME", name.clone()), ("TXT", proof)].map(|(kind, name)| DnsRecord {
            kind: kind.into(),
            name,
            value: host.clone(),
        });
        let url = self.url().replacen(&host, &name, 1);
        Domain { name, url, state, records: records.into(), trouble }
    }

    fn host_of(&self, subdomain: &str) -> String {
        format!("{subdomain}.{}", self.context.config.domain)
    }
}

fn proof_name(name: &str) -> String {
    format!("_sablon.{name}")
}

/// As a browser would send it.
fn host_name(text: &str) -> Result<String> {
    let text = text.trim();
    match Host::parse(text.strip_suffix('.').unwrap_or(text)) {
        Ok(Host::Domain(name)) if name.contains('.') && is_host_name(&name) => Ok(name),
        _ => Err(Code::InvalidRequest.because(format!(
            "{text:.80?} is not a domain. Write one like shop.example.com, with no scheme, port, \
             path or wildcard."
        ))),
    }
}

fn outside(ours: &str, name: String) -> Result<String> {
    match [ours, "localhost"].iter().find(|it| format!(".{name}").ends_with(&format!(".{it}"))) {
        Some(kept) => Err(Code::InvalidRequest.because(format!(
            "Names under {kept} are not for apps to choose. Use a domain of your own."
        ))),
        None => Ok(name),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_domain_is_read_as_browsers_read_it_and_is_never_ours() {
        let read = |text| host_name(text).and_then(|name| outside("studio.test", name)).ok();
        assert_eq!(read(" Shop.Example.test. ").unwrap(), "shop.example.test");
        assert_eq!(read("été.test").unwrap(), "xn--t-9fab.test");
        assert_eq!(read("mystudio.test").unwrap(), "mystudio.test");
        for refused in [
            "",
            "shop",
            "studio.test",
            "a.b.STUDIO.test.",
            "a.studio。test",
            "a.localhost",
            "*.a.test",
            "a.test..",
            "_a.test",
            "a.test:80",
            "https://a.test",
            "192.0.2.1",
            "0x7f.1",
        ] {
            assert_eq!(read(refused), None, "{refused}");
        }
    }
}

//! Each sandbox's own rules. They are in the router, out of reach of anything in the sandbox, and
//! go by the index of its link, which no later sandbox is given. A host name is allowed by allowing
//! the addresses that the relay gives that sandbox for it.

use std::collections::{HashMap, HashSet};
use std::net::{IpAddr, Ipv4Addr};
use std::sync::Arc;

use anyhow::{Context, Result};
use parking_lot::Mutex;
use sablon_protocol::api::Outbound;
use simple_dns::rdata::RData;
use simple_dns::{Packet, RCODE, ResourceRecord};

use crate::namespace::on_own_thread;
use crate::router::Router;
use crate::{addresses, program, rules};

struct Restriction {
    link: u32,
    /// Unknown for rules that an earlier process made, until they are imposed again.
    outbound: Option<Outbound>,
    learnt: tokio::sync::Mutex<HashSet<Ipv4Addr>>,
}

pub(crate) struct Restrictions {
    router: Arc<Router>,
    by_address: Mutex<HashMap<IpAddr, Arc<Restriction>>>,
    /// The links that have rules in the router. Whoever changes any holds this.
    ruled: Mutex<HashSet<u32>>,
}

impl Restrictions {
    pub(crate) fn adopt(router: Arc<Router>) -> Result<Self> {
        let chains = router.namespace().within(|| {
            program::nft(&rules::outbound_table())?;
            program::run("nft", &["list", "chains"])
        })?;
        let ruled: HashSet<_> = rules::links_with_rules(&chains).collect();
        let mut by_address = HashMap::new();
        for (slot, link) in router.links()?.into_iter().filter(|(_, link)| ruled.contains(link)) {
            let unknown = Restriction { link, outbound: None, learnt: Default::default() };
            by_address.insert(addresses::of_slot(slot)?.into(), unknown.into());
        }
        Ok(Self { router, by_address: by_address.into(), ruled: ruled.into() })
    }

    /// What an earlier process learnt is kept, so that a restart of Sablon cuts no connection.
    /// The rules of sandboxes that have ended go meanwhile.
    pub(crate) fn impose(&self, slot: u16, outbound: Outbound) -> Result<()> {
        let (sandbox, mut ruled) = (addresses::of_slot(slot)?.into(), self.ruled.lock());
        let before = self.of(sandbox);
        let known = before.as_ref().and_then(|before| before.outbound.as_ref());
        if known == Some(&outbound) || before.is_none() && outbound.is_open() {
            return Ok(());
        }
        let links = self.router.links()?;
        let link = *links.get(&slot).context("it has no link to the router")?;
        let mut kept = &*ruled & &links.into_values().collect();
        let mut script = String::new();
        if outbound.is_open() {
            kept.remove(&link);
        } else {
            kept.insert(link);
            script += &rules::outbound(link, &outbound, known.is_some());
        }
        script.extend(ruled.difference(&kept).copied().map(rules::outbound_removal));
        self.router.namespace().within(|| program::nft(&script))?;

        let restriction =
            Restriction { link, outbound: Some(outbound), learnt: Default::default() };
        let mut by_address = self.by_address.lock();
        by_address.insert(sandbox, restriction.into());
        by_address.retain(|_, restriction| kept.contains(&restriction.link));
        *ruled = kept;
        Ok(())
    }

    /// Forgets the rules of whichever sandbox had this slot before the one with this link.
    pub(crate) fn note_link(&self, slot: u16, link: u32) -> Result<()> {
        let (sandbox, mut by_address) = (addresses::of_slot(slot)?.into(), self.by_address.lock());
        if by_address.get(&sandbox).is_some_and(|restriction| restriction.link != link) {
            by_address.remove(&sandbox);
        }
        Ok(())
    }

    /// Answers a sandbox's query as its rules say. `ask` is the way to the resolvers.
    pub(crate) async fn answer(
        &self,
        sandbox: IpAddr,
        query: &[u8],
        ask: impl Future<Output = Option<Vec<u8>>>,
    ) -> Option<Vec<u8>> {
        let Some(restriction) = self.of(sandbox) else { return ask.await };
        // While its rules are unknown it gets no answer, and asks again.
        let (outbound, query) = (restriction.outbound.as_ref()?, Packet::parse(query).ok()?);
        let is_allowed = is_allowed(outbound, &query);
        if !is_allowed && outbound.is_closed_by_default() {
            return refusal(query);
        }
        let answer = ask.await?;
        // The rules may have changed while the resolvers were asked.
        let still_holds = self.of(sandbox).is_some_and(|now| Arc::ptr_eq(&now, &restriction));
        if is_allowed
            && still_holds
            && let Err(error) = self.learn(&restriction, &answer).await
        {
            tracing::warn!("cannot allow the addresses of a host name: {error:#}");
        }
        Some(answer)
    }

    fn of(&self, sandbox: IpAddr) -> Option<Arc<Restriction>> {
        self.by_address.lock().get(&sandbox).cloned()
    }

    async fn learn(&self, restriction: &Restriction, answer: &[u8]) -> Result<()> {
        let mut learnt = restriction.learnt.lock().await;
        let mut new = addresses_in(&Packet::parse(answer)?);
        new.retain(|address| !learnt.contains(address));
        if !new.is_empty() {
            let (router, script) = (self.router.clone(), rules::learnt(restriction.link, &new));
            on_own_thread(move || router.namespace().within(|| program::nft(&script))).await?;
            learnt.extend(new);
        }
        Ok(())
    }
}

pub(crate) fn is_allowed(outbound: &Outbound, query: &Packet) -> bool {
    let [question] = &query.questions[..] else { return false };
    // A dot inside a label would read as the start of a domain that the name is not in.
    let is_plain = !question.qname.as_bytes().any(|label| label.contains(&b'.'));
    is_plain && outbound.allow.iter().any(|allowed| allowed.names(&question.qname.to_string()))
}

pub(crate) fn refusal(query: Packet) -> Option<Vec<u8>> {
    let mut refusal = Packet::new_reply(query.id());
    (refusal.questions, *refusal.rcode_mut()) = (query.questions, RCODE::Refused);
    refusal.build_bytes_vec().ok()
}

pub(crate) fn addresses_in(answer: &Packet) -> Vec<Ipv4Addr> {
    let address = |record: &ResourceRecord| match &record.rdata {
        RData::A(it) => Some(Ipv4Addr::from_bits(it.address)),
        _ => None,
    };
    answer.answers.iter().filter_map(address).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dot_inside_a_label_makes_no_subdomain() {
        let outbound = Outbound::only(vec!["*.example.com".parse().unwrap()]);
        let allows = |labels: &[u8]| {
            let query = [b"\0\x01\x01\0\0\x01\0\0\0\0\0\0", labels, b"\0\0\x01\0\x01"].concat();
            is_allowed(&outbound, &Packet::parse(&query).unwrap())
        };
        assert!(allows(b"\x01a\x07example\x03com"));
        assert!(!allows(b"\x09a.example\x03com"));
    }
}

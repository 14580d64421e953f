//! One sandbox's own rules. They are in its namespace, so they end with it, and nobody inside has
//! the capability to change them. A host name is allowed by allowing the addresses that the relay
//! gives that sandbox for it.

use std::collections::{HashMap, HashSet};
use std::net::{IpAddr, Ipv4Addr};
use std::sync::{Arc, Weak};

use anyhow::Result;
use parking_lot::Mutex;
use sablon_protocol::api::Outbound;
use simple_dns::rdata::RData;
use simple_dns::{Packet, RCODE};

use crate::namespace::{Namespace, on_own_thread};
use crate::{program, rules};

/// The relay follows a sandbox's rules for as long as this is kept.
pub struct Restriction {
    namespace: Namespace,
    outbound: Outbound,
    learnt: tokio::sync::Mutex<HashSet<Ipv4Addr>>,
}

#[derive(Default)]
pub(crate) struct Restrictions(Mutex<HashMap<IpAddr, Weak<Restriction>>>);

impl Restrictions {
    /// What an earlier process learnt is kept, so that a restart of Sablon cuts no connection.
    pub(crate) fn impose(
        &self,
        sandbox: Ipv4Addr,
        namespace: Namespace,
        outbound: Outbound,
    ) -> Result<Arc<Restriction>> {
        let before = self.of(sandbox.into());
        if let Some(same) = before.as_ref().filter(|before| before.outbound == outbound) {
            return Ok(same.clone());
        }
        let script = rules::outbound(&outbound, before.is_some());
        namespace.within(|| program::nft(&script))?;
        let restriction = Arc::new(Restriction { namespace, outbound, learnt: Default::default() });
        self.0.lock().insert(sandbox.into(), Arc::downgrade(&restriction));
        Ok(restriction)
    }

    /// Answers a sandbox's query as its rules say. `ask` is the way to the resolvers.
    pub(crate) async fn answer(
        &self,
        sandbox: IpAddr,
        query: &[u8],
        ask: impl Future<Output = Option<Vec<u8>>>,
    ) -> Option<Vec<u8>> {
        let Some(restriction) = self.of(sandbox) else { return ask.await };
        let (Outbound { allow, .. }, query) = (&restriction.outbound, Packet::parse(query).ok()?);
        let is_allowed = matches!(&query.questions[..], [question]
            if allow.iter().any(|allowed| allowed.names(&question.qname.to_string())));
        if !is_allowed && restriction.outbound.is_closed_by_default() {
            let mut refusal = Packet::new_reply(query.id());
            (refusal.questions, *refusal.rcode_mut()) = (query.questions, RCODE::Refused);
            return refusal.build_bytes_vec().ok();
        }
        let answer = ask.await?;
        // The rules may have changed while the resolvers were asked.
        let still_holds = self.of(sandbox).is_some_and(|now| Arc::ptr_eq(&now, &restriction));
        if is_allowed
            && still_holds
            && let Err(error) = restriction.learn(&answer).await
        {
            tracing::warn!("cannot allow the addresses of a host name: {error:#}");
        }
        Some(answer)
    }

    fn of(&self, sandbox: IpAddr) -> Option<Arc<Restriction>> {
        self.0.lock().get(&sandbox)?.upgrade()
    }
}

impl Restriction {
    async fn learn(self: &Arc<Self>, answer: &[u8]) -> Result<()> {
        let mut learnt = self.learnt.lock().await;
        let new: Vec<_> = (Packet::parse(answer)?.answers.iter())
            .filter_map(|record| match &record.rdata {
                RData::A(it) => Some(Ipv4Addr::from_bits(it.address)),
                _ => None,
            })
            .filter(|address| !learnt.contains(address))
            .collect();
        if !new.is_empty() {
            let (this, script) = (self.clone(), rules::learnt(&new));
            on_own_thread(move || this.namespace.within(|| program::nft(&script))).await?;
            learnt.extend(new);
        }
        Ok(())
    }
}

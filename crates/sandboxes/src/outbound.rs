//! Keeps containers' outbound rules in step with their project's, which are in the spec of its own
//! sandbox and bind its builds and published apps too.

use sablon_lifecycle::Quota;
use sablon_protocol::{Id, Result, api::Outbound, machine::Request};

use crate::{Context, Sandbox, transitions::ask_machine};

impl Sandbox {
    /// The rules that bind it.
    pub async fn outbound(&self) -> Result<Outbound> {
        let (record, store) = (self.record(), &self.context.store);
        if record.spec.quota != Quota::Projects
            && let Some((own, _)) = store.own_and_app_sandboxes(&self.id).await?.first()
        {
            return self.context.saved_outbound(own).await;
        }
        Ok(record.spec.outbound.clone())
    }

    /// For a container that is new, and so has no rules yet.
    pub(crate) async fn restrict_if_ruled(&self) -> Result<()> {
        if self.outbound().await?.is_open() { Ok(()) } else { self.restrict().await }
    }

    pub(crate) async fn restrict(&self) -> Result<()> {
        let _turn = self.context.restricting.take(&self.id).await;
        let outbound = self.outbound().await?;
        ask_machine(self, Request::Restrict { sandbox: self.id.clone(), outbound }).await
    }

    /// For a project's own sandbox, whose rules may have changed.
    pub(crate) async fn restrict_with_apps(&self) -> Result<()> {
        let (context, mut outcome) = (&self.context, self.restrict().await);
        for (_, sandbox) in context.store.own_and_app_sandboxes(&self.id).await? {
            let _turn = context.restricting.take(&sandbox).await;
            let outbound = self.outbound().await?;
            outcome = outcome.and(ask_machine(self, Request::Restrict { sandbox, outbound }).await);
        }
        outcome
    }
}

impl Context {
    async fn saved_outbound(&self, own: &Id) -> Result<Outbound> {
        let own = self.store.sandbox(own).await?;
        Ok(own.map_or_else(|| Outbound::only(Vec::new()), |own| own.spec.outbound))
    }
}

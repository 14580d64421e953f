//! Keeps the guest's variables and services in step with the spec.

use std::sync::Arc;

use sablon_lifecycle::{Request, Spec};
use sablon_protocol::{Env, Error, Result, guest};
use sablon_store::SandboxRecord;

use crate::{
    Guest, Sandbox,
    guest::{PATIENCE, Silence},
};

/// What a guest was last told.
pub(crate) struct Configuration {
    guest: Guest,
    from: Arc<SandboxRecord>,
}

impl Sandbox {
    /// Changes the spec. A sandbox that runs follows at once, and any other when it next does.
    pub async fn change(
        &self,
        edit: impl FnOnce(&mut Spec) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        let was_open = self.record().spec.outbound.is_open();
        let this = self.clone();
        // A task of its own: a caller who leaves must not leave rules recorded and not in force.
        let edited = tokio::spawn(async move {
            this.edit_spec(edit).await?;
            if was_open && this.record().spec.outbound.is_open() {
                Ok(())
            } else {
                this.restrict_with_apps().await
            }
        });
        edited.await.map_err(Error::internal)??;
        if self.record().latest.status.is_ready() {
            self.ask_guest::<u32>(Request::Look, guest::Request::Hello).await?;
        }
        Ok(())
    }

    /// With their values, which are for masking and never for showing.
    pub fn variables(&self) -> Env {
        self.context.vault.open_readable(&self.record().spec.env)
    }

    /// The guest is not told.
    pub(crate) async fn edit_spec(
        &self,
        edit: impl FnOnce(&mut Spec) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.live.activity.touch();
        self.edit(|record| edit(&mut record.spec)).await
    }

    /// Tells the guest what the spec now says, unless it knows.
    pub(crate) async fn configure(&self, guest: &Guest) -> Result<(), Silence> {
        let mut applied = self.live.applied.lock().await;
        let record = self.record();
        let is_current = |it: &Configuration| it.guest == *guest && it.from.spec == record.spec;
        if applied.as_ref().is_some_and(is_current) {
            return Ok(());
        }
        *applied = None;
        let enabled = record.spec.services.iter().filter(|service| service.enabled);
        let services = enabled.map(|service| service.run.clone()).collect();
        let configured = match self.context.vault.open_all(&record.spec.env) {
            Ok(env) => guest.call(&guest::Request::Configure { env, services }, PATIENCE).await?.0,
            Err(error) => Err(error),
        };
        match configured {
            Ok(()) => *applied = Some(Configuration { guest: guest.clone(), from: record }),
            // Commands must still run, since they are how the cause gets fixed.
            Err(error) => tracing::warn!(sandbox = %self.id, "cannot configure: {error:?}"),
        }
        Ok(())
    }

    /// For the owner, which never waits for a guest.
    pub(crate) fn configure_soon(&self, guest: Guest) {
        let sandbox = self.clone();
        tokio::spawn(async move { sandbox.configure(&guest).await });
    }
}

//! Whether someone who was let in still would be. It ends their streams, sockets and previews.

use std::{collections::HashMap, future::pending, net::Ipv4Addr, time::Duration};

use parking_lot::Mutex;
use sablon_protocol::{Id, Result, api::Role};
use tokio::{
    sync::watch,
    time::{Instant, timeout},
};

use crate::{Accounts, Caller};

/// How long an answer is believed, unless this server knows of a change.
const MEMORY: Duration = Duration::from_secs(30);

/// A session or a token, in a team. It is no secret.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Pass {
    pub credential: Id,
    pub team: Id,
}

#[derive(Default)]
pub(crate) struct Standings {
    known: Mutex<HashMap<Pass, (Option<Role>, Instant)>>,
    changes: watch::Sender<()>,
}

impl Standings {
    /// For whatever may have taken a right away.
    pub(crate) fn reconsider(&self) {
        let mut known = self.known.lock();
        known.clear();
        self.changes.send_replace(());
    }
}

impl Accounts {
    /// The role that it gives now.
    pub async fn role_of(&self, pass: &Pass) -> Result<Option<Role>> {
        let Standings { known, changes } = &self.standings;
        if let Some(&(role, _)) = known.lock().get(pass).filter(|(_, at)| at.elapsed() < MEMORY) {
            return Ok(role);
        }
        let since = changes.subscribe();
        let credential = self.store.credential(&pass.credential).await?;
        let identity = self.identify(credential, Ipv4Addr::UNSPECIFIED.into()).await?;
        let role = identity.and_then(|it| it.within(pass.team.clone())).map(|it| it.role());
        let mut known = known.lock();
        known.retain(|_, (_, at)| at.elapsed() < MEMORY);
        if !since.has_changed().unwrap_or(true) {
            known.insert(pass.clone(), (role, Instant::now()));
        }
        Ok(role)
    }

    /// Returns once it no longer gives that role.
    pub async fn lapse_of(&self, pass: &Pass, role: Role) {
        let mut changes = self.standings.changes.subscribe();
        // A database that fails cuts nobody off.
        while !self.role_of(pass).await.is_ok_and(|now| now < Some(role)) {
            _ = timeout(MEMORY, changes.changed()).await;
        }
    }
}

impl Caller {
    /// The admin token needs none.
    pub fn pass(&self) -> Option<Pass> {
        Some(Pass { credential: self.credential()?.id.clone(), team: self.owner().clone() })
    }

    /// Returns once the caller no longer has the role that it had.
    pub async fn lapse(self) {
        let Some(pass) = self.pass() else { return pending().await };
        let left = self.expires_at().map(|end| sablon_store::now().duration_until(end));
        let left = left.map_or(Duration::MAX, |left| left.try_into().unwrap_or_default());
        _ = timeout(left, self.accounts.lapse_of(&pass, self.role())).await;
    }
}

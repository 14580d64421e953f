//! The audit log. Entries gather for a second before they are written, so that a command waits for
//! no disk. What changes anyone's rights is written before it is answered.

use std::{collections::HashMap, mem, net::IpAddr, time::Duration};

use parking_lot::Mutex;
use sablon_protocol::{
    Code, Id, Result,
    api::{AuditEntry, Page, Paging, Role, checks::limit},
};
use tokio::{sync::Notify, time::sleep};

use crate::{Accounts, Caller, Identity};

const GATHERING: Duration = Duration::from_secs(1);
const RETENTION: Duration = Duration::from_hours(400 * 24);
/// While the database cannot be written.
const MAX_WAITING: usize = 100_000;
/// What proxies log for a client that left before its answer.
const CLIENT_LEFT: u16 = 499;

#[derive(Default)]
pub(crate) struct Backlog {
    /// By what they say, so that repeats are counted.
    waiting: Mutex<HashMap<String, AuditEntry>>,
    has_more: Notify,
    writing: tokio::sync::Mutex<()>,
}

/// Something under way. It is logged when this is dropped, however it has ended.
pub struct Deed {
    accounts: Accounts,
    entry: AuditEntry,
}

impl Identity {
    pub fn deed(&self, team: Option<&Id>, action: &str, target: String) -> Deed {
        let mut deed = self.accounts.deed_of_a_stranger(self.address, action, target);
        let token = self.credential().zip(self.grant());
        deed.entry.token = token.map(|(token, grant)| format!("{} ({})", grant.name, token.id));
        (deed.entry.actor, deed.entry.team) = (Some(self.label().into()), team.cloned());
        deed
    }
}

impl Deed {
    pub(crate) fn by(mut self, actor: &str, team: &Id) -> Self {
        (self.entry.actor, self.entry.team) = (Some(actor.into()), Some(team.clone()));
        self
    }

    pub fn concerns(&mut self, target: String) {
        self.entry.target = target;
    }

    pub fn end(mut self, status: u16) {
        self.entry.status = status;
    }
}

impl Drop for Deed {
    fn drop(&mut self) {
        let entry = &mut self.entry;
        entry.target.truncate(entry.target.floor_char_boundary(512));
        self.accounts.audit.add(entry.clone());
    }
}

impl Backlog {
    fn add(&self, entry: AuditEntry) {
        let AuditEntry { team, actor, token, address, action, target, status, count, .. } = &entry;
        let gist = format!("{:?}", (team, actor, token, address, action, target, status));
        let mut waiting = self.waiting.lock();
        if let Some(same) = waiting.get_mut(&gist) {
            same.count += count;
        } else if waiting.len() < MAX_WAITING {
            waiting.insert(gist, entry);
        }
        self.has_more.notify_one();
    }
}

impl Accounts {
    /// The caller's team's, the newest first.
    pub async fn team_audit(&self, owner: &Caller, paging: Paging) -> Result<Page<AuditEntry>> {
        owner.require(Role::Owner)?;
        self.read_audit(Some(owner.owner()), paging).await
    }

    pub async fn whole_audit(&self, operator: &Caller, paging: Paging) -> Result<Page<AuditEntry>> {
        operator.require(Role::Operator)?;
        self.read_audit(None, paging).await
    }

    /// What cannot be written now is tried again.
    pub async fn flush_audit(&self) {
        let this = self.clone();
        // A task of its own, so that a caller who leaves takes no entries along.
        _ = tokio::spawn(async move {
            let _one_at_a_time = this.audit.writing.lock().await;
            let entries = Vec::from_iter(mem::take(&mut *this.audit.waiting.lock()).into_values());
            let horizon = sablon_store::now() - RETENTION;
            if !entries.is_empty() && this.store.append_to_audit(&entries, horizon).await.is_err() {
                entries.into_iter().for_each(|entry| this.audit.add(entry));
            }
        })
        .await;
    }

    pub(crate) async fn keep_audit(self) {
        loop {
            self.audit.has_more.notified().await;
            sleep(GATHERING).await;
            self.flush_audit().await;
        }
    }

    pub(crate) fn deed_of_a_stranger(&self, from: IpAddr, action: &str, target: String) -> Deed {
        let entry = AuditEntry {
            id: Id::random(),
            at: sablon_store::now(),
            team: None,
            actor: None,
            token: None,
            address: from.to_canonical().to_string(),
            action: action.into(),
            target,
            status: CLIENT_LEFT,
            count: 1,
        };
        Deed { accounts: self.clone(), entry }
    }

    async fn read_audit(&self, team: Option<&Id>, paging: Paging) -> Result<Page<AuditEntry>> {
        let before = match &paging.after {
            None => (i64::MAX, ""),
            Some(next) => (next.split_once('.').and_then(|(at, id)| Some((at.parse().ok()?, id))))
                .ok_or_else(|| Code::InvalidRequest.because("`after` is the `next` of a page."))?,
        };
        let limit = limit(paging.limit)?;
        self.flush_audit().await;
        let entries = self.store.audit(team, before, limit + 1).await?;
        Ok(Page::of(entries, limit, |last| format!("{}.{}", last.at.as_millisecond(), last.id)))
    }
}

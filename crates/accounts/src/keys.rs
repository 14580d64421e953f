//! Tokens for programs.

use std::time::Duration;

use sablon_protocol::{
    Code, Id, Result,
    api::{
        Key, KeyKind, NewKey, Role,
        checks::{duration, require},
    },
};
use sablon_store::{Credential, CredentialKind, Grant};

use crate::{Accounts, Caller, checks, hash, new_secret};

const LIFETIME: Duration = Duration::from_hours(90 * 24);
const LIFETIME_FOR_A_PROJECT: Duration = Duration::from_hours(1);
const MAX_KEYS: u64 = 100_000;
/// A token may make one that makes one, and so on, this many times.
const MAX_ANCESTORS: usize = 8;

impl Accounts {
    pub async fn add_key(&self, caller: &Caller, new: NewKey) -> Result<Key> {
        caller.require_whole_team()?;
        let (name, role) = (checks::name(&new.name)?, role_for(caller, &new)?);
        let created_at = sablon_store::now();
        let own_end = lifetime_for(&new)?.map(|lifetime| created_at + lifetime);
        let parent = caller.credential().filter(|it| it.grant().is_some());
        self.require_room_for_a_key(caller, parent).await?;
        let project = match &new.project {
            Some(name) => Some(self.store.project_named(caller.owner(), name).await?.id),
            None => None,
        };
        let credential = Credential {
            id: Id::random(),
            user: caller.user.clone(),
            created_at,
            expires_at: own_end.into_iter().chain(parent.and_then(|it| it.expires_at)).min(),
            kind: CredentialKind::Token(Grant {
                name,
                door: new.kind,
                team: caller.owner().clone(),
                role,
                project,
                parent: parent.map(|it| it.id.clone()),
            }),
        };
        // The SDKs check that a key begins with `e2b_`.
        let prefix = if new.kind == KeyKind::E2b { "e2b" } else { "sablon" };
        let token = format!("{prefix}_{}", new_secret());
        self.store.add_credential(&credential, &hash(&token)).await?;
        let key = credential.as_key(self.user(&caller.user).await?.name).expect("it is a token");
        Ok(Key { token: Some(token), ..key })
    }

    /// An owner sees the whole team's, and others their own.
    pub async fn keys(&self, caller: &Caller) -> Result<Vec<Key>> {
        let made_by = (caller.role() < Role::Owner).then_some(&caller.user);
        self.store.keys(caller.owner(), made_by).await
    }

    /// The tokens that it made go with it.
    pub async fn revoke_key(&self, caller: &Caller, id: &Id) -> Result<()> {
        let key = self.store.credential(id).await?.filter(|key| may_revoke(caller, key));
        key.ok_or_else(|| Code::NotFound.because(format!("There is no token {id}.")))?;
        self.store.remove_credential(id).await?;
        self.standings.reconsider();
        Ok(())
    }

    async fn require_room_for_a_key(&self, caller: &Caller, by: Option<&Credential>) -> Result<()> {
        require(self.store.count_keys(caller.owner()).await? < MAX_KEYS, || {
            format!("A team has at most {MAX_KEYS} tokens. Revoke one first.")
        })?;
        let mut ancestor = by.cloned();
        for _ in 0..MAX_ANCESTORS {
            match ancestor.as_ref().and_then(|it| it.grant()?.parent.as_ref()) {
                Some(parent) => ancestor = self.store.credential(parent).await?,
                None => return Ok(()),
            }
        }
        Err(Code::InvalidRequest
            .because(format!("Tokens make tokens to a depth of {MAX_ANCESTORS} at most.")))
    }
}

fn role_for(caller: &Caller, new: &NewKey) -> Result<Role> {
    let (role, allowed) = match (new.kind, &new.project) {
        (KeyKind::Api, None) => (caller.role().min(Role::Editor), Role::Viewer..=Role::Operator),
        (KeyKind::Api, Some(_)) => (caller.role().min(Role::Editor), Role::Viewer..=Role::Editor),
        (KeyKind::E2b, None) => (Role::Editor, Role::Editor..=Role::Editor),
        (KeyKind::Metrics, None) => (Role::Operator, Role::Operator..=Role::Operator),
        (_, Some(_)) => Err(Code::InvalidRequest.because("Only an API token is for one project."))?,
    };
    let role = new.role.unwrap_or(role);
    require(allowed.contains(&role), || format!("Such a token cannot have the role {role}."))?;
    caller.require(role).map(|()| role)
}

fn lifetime_for(new: &NewKey) -> Result<Option<Duration>> {
    Ok(match new.expires_in.as_deref() {
        Some("never") => None,
        Some(text) => Some(duration("expires_in", text)?),
        None if new.project.is_some() => Some(LIFETIME_FOR_A_PROJECT),
        None => (new.kind == KeyKind::Api).then_some(LIFETIME),
    })
}

fn may_revoke(caller: &Caller, key: &Credential) -> bool {
    let Some(grant) = key.grant().filter(|grant| grant.team == *caller.owner()) else {
        return false;
    };
    let is_own = match caller.credential().filter(|it| it.grant().is_some()) {
        Some(token) => key.id == token.id || grant.parent.as_ref() == Some(&token.id),
        None => key.user == caller.user,
    };
    is_own || caller.role() >= grant.role.max(Role::Owner)
}

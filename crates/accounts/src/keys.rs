//! Tokens that each open one door, until they are revoked.

use sablon_protocol::{
    Code, Id, Result,
    api::{Key, KeyKind, NewKey},
};

use crate::{Accounts, Caller, hash, new_secret};

impl Accounts {
    pub async fn add_key(&self, caller: &Caller, NewKey { name, kind }: NewKey) -> Result<Key> {
        if name.trim().is_empty() || name.len() > 128 || name.contains(char::is_control) {
            let rule = "A token's name is one line of up to 128 bytes, and is not empty.";
            return Err(Code::InvalidRequest.because(rule));
        }
        let token = format!("{kind}_{}", new_secret());
        let key =
            Key { id: Id::random(), name, kind, created_at: sablon_store::now(), token: None };
        self.store.add_key(&caller.owner, &key, &hash(&token)).await?;
        Ok(Key { token: Some(token), ..key })
    }

    pub async fn keys(&self, caller: &Caller) -> Result<Vec<Key>> {
        self.store.keys(&caller.owner).await
    }

    pub async fn revoke_key(&self, caller: &Caller, id: &Id) -> Result<()> {
        let existed = self.store.remove_key(&caller.owner, id).await?;
        existed
            .then_some(())
            .ok_or_else(|| Code::NotFound.because(format!("There is no token {id}.")))
    }

    pub async fn by_key(&self, kind: KeyKind, token: &str) -> Result<Caller> {
        let owner = self.store.owner_of_key(kind, &hash(token)).await?;
        owner.map(|owner| Caller { owner }).ok_or_else(|| {
            Code::Unauthorized.because(format!(
                "The key is not valid on this server. `sablon token add NAME --kind {kind}` makes one."
            ))
        })
    }
}

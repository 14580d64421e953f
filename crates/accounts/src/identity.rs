//! Who a secret stands for.

use std::{net::IpAddr, sync::Arc};

use jiff::Timestamp;
use sablon_protocol::{
    Code, Error, Id, Result,
    api::{KeyKind, Membership},
};
use sablon_store::{Credential, CredentialKind, Grant, UserRecord};

use crate::{Accounts, hash};

/// Someone who has proved who they are.
#[derive(Clone)]
pub struct Identity {
    pub(crate) accounts: Accounts,
    pub(crate) address: IpAddr,
    pub(crate) user: Id,
    /// With none, they have the admin token, which needs no query.
    proof: Option<Arc<Proof>>,
}

struct Proof {
    credential: Credential,
    user: UserRecord,
    teams: Vec<Membership>,
}

impl Accounts {
    /// Whoever has the admin token, or is the server itself.
    pub fn admin(&self, address: IpAddr) -> Identity {
        Identity { accounts: self.clone(), address, user: self.admin.clone(), proof: None }
    }

    pub async fn by_token(&self, token: &str, doors: &[KeyKind], from: IpAddr) -> Result<Identity> {
        // Hashes are compared, so the time that it takes tells nothing of the token.
        let hash = hash(token);
        if hash == self.admin_token_hash && doors.contains(&KeyKind::Api) {
            return Ok(self.admin(from));
        }
        let credential = self.store.credential_hashed(&hash).await?;
        let opens = |it: &Credential| it.grant().is_some_and(|grant| doors.contains(&grant.door));
        self.identify(credential.filter(opens), from).await?.ok_or_else(|| {
            Code::Unauthorized.because(match doors {
                [KeyKind::E2b] => {
                    "The key is not valid on this server. `sablon token add NAME --kind e2b` makes one."
                }
                _ => "The token is not valid on this server.",
            })
        })
    }

    pub async fn by_session(&self, session: &str, from: IpAddr) -> Result<Identity> {
        let credential = self.store.credential_hashed(&hash(session)).await?;
        let credential = credential.filter(|it| it.kind == CredentialKind::Session);
        self.identify(credential, from).await?.ok_or_else(session_ended)
    }

    pub(crate) async fn identify(
        &self,
        credential: Option<Credential>,
        address: IpAddr,
    ) -> Result<Option<Identity>> {
        let Some(credential) = credential else { return Ok(None) };
        Ok(self.store.user_with_teams(&credential.user).await?.map(|(user, teams)| Identity {
            accounts: self.clone(),
            address,
            user: user.id.clone(),
            proof: Some(Arc::new(Proof { credential, user, teams })),
        }))
    }
}

impl Identity {
    /// A token acts for its maker in a team. It has no say over their account.
    pub fn require_in_person(&self) -> Result<()> {
        self.grant().is_none().then_some(()).ok_or_else(|| {
            Code::Forbidden.because("A token cannot do this. Sign in, or use the admin token.")
        })
    }

    pub fn expires_at(&self) -> Option<Timestamp> {
        self.credential()?.expires_at
    }

    pub(crate) fn credential(&self) -> Option<&Credential> {
        self.proof.as_ref().map(|proof| &proof.credential)
    }

    pub(crate) fn grant(&self) -> Option<&Grant> {
        self.credential()?.grant()
    }

    /// The user, whatever their token allows.
    pub(crate) fn is_operator(&self) -> bool {
        self.proof.as_ref().is_none_or(|proof| proof.user.is_operator)
    }

    pub(crate) fn teams(&self) -> &[Membership] {
        self.proof.as_ref().map_or(&[], |proof| &proof.teams)
    }

    /// What the audit log calls them.
    pub(crate) fn label(&self) -> &str {
        self.proof.as_ref().and_then(|proof| proof.user.email.as_deref()).unwrap_or("admin")
    }
}

pub(crate) fn session_ended() -> Error {
    Code::Unauthorized.because("The session has ended. Sign in again.")
}

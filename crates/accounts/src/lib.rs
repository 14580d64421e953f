//! Who may do what. There is one owner so far: the administrator.

mod keys;

use std::time::Duration;

use jiff::Timestamp;
use sablon_protocol::{Code, Id, Result, random_bytes};
use sablon_store::{CredentialKind, Store};
use sha2::{Digest, Sha256};

const LINK_LIFETIME: Duration = Duration::from_hours(24);
pub const SESSION_LIFETIME: Duration = Duration::from_hours(30 * 24);

/// Someone who has proved who they are.
#[derive(Debug, Clone)]
pub struct Caller {
    owner: Id,
}

impl Caller {
    pub fn owner(&self) -> &Id {
        &self.owner
    }
}

pub struct Secret {
    pub value: String,
    pub expires_at: Timestamp,
}

#[derive(Clone)]
pub struct Accounts {
    store: Store,
    admin: Caller,
    admin_token_hash: String,
}

impl Accounts {
    pub async fn open(store: Store, admin_token: &str) -> Result<Self> {
        let admin = Caller { owner: store.owner_named("admin").await? };
        Ok(Self { store, admin, admin_token_hash: hash(admin_token) })
    }

    pub fn by_token(&self, token: &str) -> Result<Caller> {
        // Hashes are compared, so the time that it takes tells nothing of the token.
        if hash(token) == self.admin_token_hash {
            Ok(self.admin.clone())
        } else {
            Err(Code::Unauthorized.because("The token is not valid on this server."))
        }
    }

    pub async fn by_session(&self, session: &str) -> Result<Caller> {
        self.by_credential(CredentialKind::Session, session, "The session has ended.").await
    }

    /// The code of a sign-in link, which works once.
    pub async fn sign_in_code(&self, caller: &Caller) -> Result<Secret> {
        self.issue(CredentialKind::SignInLink, caller, LINK_LIFETIME).await
    }

    /// Trades a sign-in link's code for a session.
    pub async fn sign_in(&self, code: &str) -> Result<Secret> {
        let spent = "This link has expired, or has been used already.";
        let caller = self.by_credential(CredentialKind::SignInLink, code, spent).await?;
        self.issue(CredentialKind::Session, &caller, SESSION_LIFETIME).await
    }

    pub async fn sign_out(&self, session: &str) -> Result<()> {
        self.store.remove_credential(&hash(session)).await
    }

    async fn by_credential(&self, kind: CredentialKind, secret: &str, or: &str) -> Result<Caller> {
        let owner = self.store.use_credential(kind, &hash(secret)).await?;
        owner.map(|owner| Caller { owner }).ok_or_else(|| {
            Code::Unauthorized.because(format!("{or} Run `sablon login` for a new link."))
        })
    }

    async fn issue(&self, kind: CredentialKind, to: &Caller, lifetime: Duration) -> Result<Secret> {
        let secret = Secret { value: new_secret(), expires_at: sablon_store::now() + lifetime };
        self.store.add_credential(kind, &hash(&secret.value), &to.owner, secret.expires_at).await?;
        Ok(secret)
    }
}

/// 256 random bits, in hex.
pub fn new_secret() -> String {
    hex::encode(random_bytes::<32>())
}

fn hash(secret: &str) -> String {
    hex::encode(Sha256::digest(secret))
}

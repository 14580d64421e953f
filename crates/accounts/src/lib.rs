//! Who may do what.
//!
//! A secret proves an [`Identity`]. Placed in a team, that is a [`Caller`] with a role, which is the
//! weakest of the user's own and the token's. Neither is kept: each request proves itself anew.

mod audit;
mod caller;
mod checks;
mod identity;
mod invitations;
mod keys;
mod members;
mod oidc;
mod passwords;
mod sessions;
mod standing;
mod throttle;
mod users;

use std::{ops::Deref, sync::Arc};

use sablon_protocol::{Id, Result, random_bytes};
use sablon_store::Store;
use sha2::{Digest, Sha256};

pub use self::{
    audit::Deed,
    caller::{Caller, Whereabouts},
    identity::Identity,
    oidc::{OidcReturn, OidcSettings},
    sessions::{SESSION_LIFETIME, SIGN_IN_PATH},
    standing::Pass,
};

pub struct Config {
    pub admin_token: String,
    /// Where links lead.
    pub studio_origin: String,
    pub oidc: Option<OidcSettings>,
}

#[derive(Clone)]
pub struct Accounts(Arc<Parts>);

#[doc(hidden)]
pub struct Parts {
    store: Store,
    /// The administrator, and their team.
    admin: Id,
    admin_token_hash: String,
    studio_origin: String,
    oidc: Option<oidc::Provider>,
    passwords: passwords::Passwords,
    throttle: throttle::Throttle,
    standings: standing::Standings,
    audit: audit::Backlog,
}

impl Deref for Accounts {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

impl Accounts {
    pub async fn open(store: Store, config: Config) -> Result<Self> {
        let this = Self(Arc::new(Parts {
            admin: store.admin().await?,
            admin_token_hash: hash(&config.admin_token),
            oidc: config
                .oidc
                .map(|it| oidc::Provider::new(it, &config.studio_origin))
                .transpose()?,
            studio_origin: config.studio_origin,
            passwords: Default::default(),
            throttle: Default::default(),
            standings: Default::default(),
            audit: Default::default(),
            store,
        }));
        tokio::spawn(this.clone().keep_audit());
        Ok(this)
    }
}

/// 256 random bits, in hex.
pub fn new_secret() -> String {
    hex::encode(random_bytes::<32>())
}

fn hash(secret: &str) -> String {
    hex::encode(Sha256::digest(secret))
}

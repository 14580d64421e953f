//! A sandbox's two tokens. They are signed, not stored, and last as long as the API key that asked.

use hmac::{Hmac, KeyInit, Mac};
use sablon_accounts::Pass;
use sablon_protocol::{Id, Result, api::Role};

use crate::Door;
use sha2::Sha256;
use subtle::ConstantTimeEq;

pub(crate) struct Tokens(Hmac<Sha256>);

#[derive(Clone, Copy)]
pub(crate) enum Opens {
    /// Its commands and files.
    Inside,
    Ports,
}

impl Tokens {
    pub(crate) fn new(secret_key: [u8; 32]) -> Self {
        let mac = Hmac::new_from_slice(&secret_key).expect("HMAC takes a key of any length");
        // The key signs other things too.
        Self(mac.chain_update("sablon e2b\0"))
    }

    pub(crate) fn issue(
        &self,
        opens: Opens,
        sandbox: &Id,
        Pass { credential, team }: &Pass,
    ) -> String {
        let mac = self
            .0
            .clone()
            .chain_update([opens as u8])
            .chain_update(format!("{sandbox}{credential}{team}"));
        format!("{credential}{team}{}", hex::encode(mac.finalize().into_bytes()))
    }

    fn pass_in(&self, opens: Opens, sandbox: &Id, token: &str) -> Option<Pass> {
        let pass = Pass {
            credential: token.get(..12)?.parse().ok()?,
            team: token.get(12..24)?.parse().ok()?,
        };
        is_same_secret(token, &self.issue(opens, sandbox, &pass)).then_some(pass)
    }
}

impl Door {
    /// The key that the token rests on, if both are good.
    pub(crate) async fn accept(
        &self,
        opens: Opens,
        sandbox: &Id,
        token: Option<&str>,
    ) -> Result<Option<Pass>> {
        let Some(pass) = token.and_then(|it| self.tokens.pass_in(opens, sandbox, it)) else {
            return Ok(None);
        };
        Ok((self.accounts.role_of(&pass).await? >= Some(Role::Editor)).then_some(pass))
    }
}

pub(crate) fn is_same_secret(given: &str, expected: &str) -> bool {
    given.as_bytes().ct_eq(expected.as_bytes()).into()
}

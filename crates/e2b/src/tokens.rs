//! A sandbox's two tokens. Nothing is stored: any server with the key can make and check them.

use hmac::{Hmac, KeyInit, Mac};
use sablon_protocol::Id;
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

    pub(crate) fn issue(&self, opens: Opens, sandbox: &Id) -> String {
        let mac = self.0.clone().chain_update([opens as u8]).chain_update(sandbox.as_str());
        hex::encode(mac.finalize().into_bytes())
    }

    pub(crate) fn accept(&self, opens: Opens, sandbox: &Id, token: Option<&str>) -> bool {
        token.is_some_and(|token| is_same_secret(token, &self.issue(opens, sandbox)))
    }
}

pub(crate) fn is_same_secret(given: &str, expected: &str) -> bool {
    given.as_bytes().ct_eq(expected.as_bytes()).into()
}

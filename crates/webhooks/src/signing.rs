//! Signatures, as Standard Webhooks has them. No secret is stored: each comes from the server's key.

use base64::{Engine, prelude::BASE64_STANDARD};
use hmac::{Hmac, KeyInit, Mac};
use sablon_protocol::Id;
use sha2::Sha256;

#[derive(Clone)]
pub(crate) struct Signer([u8; 32]);

impl Signer {
    pub(crate) fn new(secret_key: [u8; 32]) -> Self {
        Self(secret_key)
    }

    pub(crate) fn secret_of(&self, webhook: &Id) -> String {
        format!("whsec_{}", BASE64_STANDARD.encode(self.key_of(webhook)))
    }

    pub(crate) fn sign(&self, webhook: &Id, event: &str, second: i64, body: &str) -> String {
        let signature = mac(&self.key_of(webhook), &format!("{event}.{second}.{body}"));
        format!("v1,{}", BASE64_STANDARD.encode(signature))
    }

    fn key_of(&self, webhook: &Id) -> [u8; 32] {
        // The key signs other things too.
        mac(&self.0, &format!("sablon webhook\0{webhook}"))
    }
}

fn mac(key: &[u8], text: &str) -> [u8; 32] {
    let mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
    mac.chain_update(text).finalize().into_bytes().into()
}

//! Encrypts variables, so that the database and its backups hold no value in the clear.

use std::collections::BTreeMap;

use chacha20poly1305::{KeyInit, XChaCha20Poly1305, aead::Aead};
use sablon_lifecycle::Sealed;
use sablon_protocol::{Code, Env, OrInternal, Result, random_bytes};

const NONCE_BYTES: usize = 24;

#[derive(Clone)]
pub struct Vault(XChaCha20Poly1305);

/// Something that the server's key has sealed, by which a backup can tell that it has that key.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct KeyWitness(pub Sealed);

impl sablon_store::Choice for KeyWitness {
    const NAME: &str = "key_witness";
}

impl Vault {
    pub fn new(secret_key: [u8; 32]) -> Self {
        Self(XChaCha20Poly1305::new(&secret_key.into()))
    }

    pub fn seal(&self, value: &str) -> Result<Sealed> {
        let nonce: [u8; NONCE_BYTES] = random_bytes();
        let sealed = self.0.encrypt(&nonce.into(), value.as_bytes()).or_internal("encrypting")?;
        Ok(Sealed(hex::encode([&nonce[..], &sealed].concat())))
    }

    /// Nothing, if it was sealed with another key.
    pub fn open(&self, sealed: &Sealed) -> Option<String> {
        let bytes = hex::decode(&sealed.0).ok()?;
        let (nonce, sealed) = bytes.split_first_chunk::<NONCE_BYTES>()?;
        String::from_utf8(self.0.decrypt(&(*nonce).into(), sealed).ok()?).ok()
    }

    pub fn open_readable(&self, env: &BTreeMap<String, Sealed>) -> Env {
        env.iter().filter_map(|(name, it)| Some((name.clone(), self.open(it)?))).collect()
    }

    pub fn open_all(&self, env: &BTreeMap<String, Sealed>) -> Result<Env> {
        let open = |(name, sealed): (&String, _)| match self.open(sealed) {
            Some(value) => Ok((name.clone(), value)),
            None => Err(Code::Conflict.because(format!(
                "The variable {name} was encrypted with another secret key. Put that key back, \
                 or set the variable again."
            ))),
        };
        env.iter().map(open).collect()
    }
}

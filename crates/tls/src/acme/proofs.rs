//! What the authority must find when it checks that a name is ours.

use std::{collections::HashMap, sync::Arc};

use anyhow::Result;
use instant_acme::{ChallengeHandle, ChallengeType};
use parking_lot::Mutex;
use rcgen::{CertificateParams, CustomExtension, KeyPair};
use rustls::{ServerConfig, sign::CertifiedKey};

use crate::certificate::{config, crypto};

pub(crate) const ALPN_PROTOCOL: &[u8] = b"acme-tls/1";

/// By the name whose order is under way.
#[derive(Default)]
pub(crate) struct Proofs(Mutex<HashMap<String, Proof>>);

enum Proof {
    Tls(Arc<ServerConfig>),
    Http { token: String, body: String },
    Dns(String),
}

impl Proofs {
    pub(super) fn show(&self, name: &str, challenge: &ChallengeHandle) -> Result<()> {
        let secret = challenge.key_authorization();
        let proof = match challenge.r#type {
            ChallengeType::Dns01 => Proof::Dns(secret.dns_value()),
            ChallengeType::Http01 => {
                Proof::Http { token: challenge.token.clone(), body: secret.as_str().into() }
            }
            _ => Proof::Tls(self_signed(name, secret.digest().as_ref())?),
        };
        self.0.lock().insert(name.into(), proof);
        Ok(())
    }

    pub(super) fn withdraw(&self, name: &str) {
        self.0.lock().remove(name);
    }

    pub(crate) fn for_tls(&self, name: &str) -> Option<Arc<ServerConfig>> {
        match self.0.lock().get(name)? {
            Proof::Tls(config) => Some(config.clone()),
            _ => None,
        }
    }

    pub(crate) fn for_http(&self, asked: &str) -> Option<String> {
        self.0.lock().values().find_map(|proof| match proof {
            Proof::Http { token, body } if token == asked => Some(body.clone()),
            _ => None,
        })
    }

    pub(crate) fn for_dns(&self) -> Vec<String> {
        let text = |proof: &Proof| match proof {
            Proof::Dns(text) => Some(text.clone()),
            _ => None,
        };
        self.0.lock().values().filter_map(text).collect()
    }
}

fn self_signed(name: &str, digest: &[u8]) -> Result<Arc<ServerConfig>> {
    let mut parameters = CertificateParams::new([name.into()])?;
    parameters.custom_extensions.push(CustomExtension::new_acme_identifier(digest));
    let key = KeyPair::generate()?;
    let chain = vec![parameters.self_signed(&key)?.into()];
    // Not checked against its key, since that would trip on the extension.
    let key = crypto().key_provider.load_private_key(key.into())?;
    config(CertifiedKey::new(chain, key), &[ALPN_PROTOCOL])
}

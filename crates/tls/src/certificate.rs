//! A certificate with its key, ready for handshakes.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use rustls::{
    ServerConfig,
    crypto::CryptoProvider,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    sign::{CertifiedKey, SingleCertAndKey},
};
use serde::{Deserialize, Serialize};
use x509_parser::{extensions::GeneralName, parse_x509_certificate};

pub const HTTP2: &[u8] = b"h2";

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pem {
    /// The certificate, and then those that signed it.
    pub chain: String,
    pub key: String,
}

#[derive(Clone)]
pub struct Certificate {
    pub(crate) config: Arc<ServerConfig>,
    names: Arc<[String]>,
    pub(crate) begins_at: Timestamp,
    pub expires_at: Timestamp,
}

impl Certificate {
    pub fn parse(pem: &Pem) -> Result<Self> {
        let [chain, key] = [&pem.chain, &pem.key].map(|it| it.trim_start_matches('\u{feff}'));
        let chain: Vec<_> = (CertificateDer::pem_slice_iter(chain.as_bytes()))
            .collect::<Result<_, _>>()
            .context("the certificate is not in PEM")?;
        ensure!(!chain.is_empty(), "there is no certificate in PEM");
        let key = PrivateKeyDer::from_pem_slice(key.as_bytes());
        let key = key.ok().context("there is no private key in PEM, or it has a passphrase")?;

        let (_, leaf) = parse_x509_certificate(&chain[0]).context("the certificate is damaged")?;
        let listed = leaf.subject_alternative_name()?;
        let names =
            listed.iter().flat_map(|it| &it.value.general_names).filter_map(|it| match it {
                GeneralName::DNSName(name) => Some(name.to_ascii_lowercase()),
                _ => None,
            });
        let names = names.collect();
        let begins_at = Timestamp::from_second(leaf.validity().not_before.timestamp())?;
        // "For ever" is written as the last second of 9999, which is past what a timestamp holds.
        let expires_at =
            Timestamp::from_second(leaf.validity().not_after.timestamp()).unwrap_or(Timestamp::MAX);
        let key = match CertifiedKey::from_der(chain, key, &crypto()) {
            Err(rustls::Error::InconsistentKeys(_)) => bail!("the key is not the certificate's"),
            key => key.context("the key cannot be used")?,
        };
        Ok(Self { config: config(key, &[HTTP2, b"http/1.1"])?, names, begins_at, expires_at })
    }

    /// `name` is in lower case, and may itself be a wildcard.
    pub fn covers(&self, name: &str) -> bool {
        self.names.iter().any(|listed| listed == name || *listed == wildcard_over(name))
    }
}

pub(crate) fn wildcard_over(name: &str) -> String {
    format!("*.{}", name.split_once('.').map_or("", |(_, parent)| parent))
}

#[expect(deprecated, reason = "ring lacks post-quantum key exchange")]
pub(crate) fn crypto() -> Arc<CryptoProvider> {
    rustls::crypto::ring::default_provider().into()
}

pub(crate) fn config(key: CertifiedKey, protocols: &[&[u8]]) -> Result<Arc<ServerConfig>> {
    let mut config = ServerConfig::builder_with_provider(crypto())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_cert_resolver(Arc::new(SingleCertAndKey::from(key)));
    config.alpn_protocols = protocols.iter().map(|protocol| protocol.to_vec()).collect();
    Ok(config.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn made_for(name: &str) -> Pem {
        let made = rcgen::generate_simple_self_signed([name.to_owned()]).unwrap();
        Pem { chain: made.cert.pem(), key: made.signing_key.serialize_pem() }
    }

    #[test]
    fn a_wildcard_covers_one_level() {
        let certificate = Certificate::parse(&made_for("*.A.test")).unwrap();
        let covered = ["b.a.test", "*.a.test", "a.test", "c.b.a.test", "ba.test", ""];
        assert_eq!(
            covered.map(|it| certificate.covers(it)),
            [true, true, false, false, false, false]
        );
    }

    #[test]
    fn files_are_read_as_people_save_them() {
        let Pem { chain, key } = made_for("a.test");
        let both = format!("\u{feff}{key}\n{chain}").replace('\n', "\r\n");
        assert!(
            Certificate::parse(&Pem { chain: both.clone(), key: both }).unwrap().covers("a.test")
        );
    }

    #[test]
    fn a_bad_pair_is_refused_with_its_flaw() {
        let (ours, other) = (made_for("a.test"), made_for("a.test"));
        for (chain, key, flaw) in [
            (&ours.chain, &other.key, "not the certificate's"),
            (&ours.key, &ours.key, "no certificate"),
            (&ours.chain, &ours.chain, "no private key"),
            (&ours.chain[..100].to_owned(), &ours.key, "not in PEM"),
        ] {
            let error = Certificate::parse(&Pem { chain: chain.clone(), key: key.clone() }).err();
            assert!(error.unwrap().to_string().contains(flaw), "{flaw}");
        }
    }
}

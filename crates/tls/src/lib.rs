//! Certificates, from an ACME authority or from files.
//!
//! A handshake gets the operator's own certificate if that covers the name, and otherwise one that
//! `acme` keeps: the Studio's, the wildcard, or the name's own.

mod acme;
mod certificate;
mod responder;

use std::{io, sync::Arc, time::Duration};

use parking_lot::RwLock;
use rustls::server::Acceptor;
use sablon_protocol::Result;
use sablon_sandboxes::Vault;
use sablon_store::Store;
use tokio::{net::TcpStream, time::timeout};
use tokio_rustls::{LazyConfigAcceptor, server::TlsStream};

use self::acme::{ALPN_PROTOCOL, Keeper};
pub use self::{
    acme::{Authority, LETS_ENCRYPT},
    certificate::{Certificate, HTTP2, Pem},
    responder::{Responder, challenge_zone, is_delegated},
};

/// For each of the client's two turns in a handshake.
const CLIENT_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Certificates {
    from_files: Arc<RwLock<Option<Certificate>>>,
    keeper: Option<Arc<Keeper>>,
}

impl Certificates {
    pub async fn open(
        store: Store,
        vault: Vault,
        domain: &str,
        authority: Option<Authority>,
    ) -> Result<Self> {
        let keeper = match authority {
            Some(authority) => Some(Keeper::open(store, vault, domain, authority).await?.into()),
            None => None,
        };
        Ok(Self { from_files: Arc::default(), keeper })
    }

    pub fn use_files(&self, certificate: Certificate) {
        *self.from_files.write() = Some(certificate);
    }

    /// Orders the Studio's certificate and the wildcard, and renews them.
    pub async fn keep_ours(self) {
        if let Some(keeper) = &self.keeper {
            keeper.keep_ours(|name| self.file_for(name).is_none()).await;
        }
    }

    /// Orders or renews a name's certificate in the background, if that is due.
    pub fn keep(&self, name: &str) {
        if let Some(keeper) = self.keeper.as_ref().filter(|_| self.file_for(name).is_none()) {
            keeper.order_if_due(name, false);
        }
    }

    /// For somebody who is waiting for it. The caller vouches that the name is in use.
    pub async fn obtain(&self, name: &str) {
        if let Some(keeper) = self.keeper.as_ref().filter(|_| self.file_for(name).is_none()) {
            keeper.obtain(name).await;
        }
    }

    /// Why a name has no certificate, if it has none.
    pub fn lack(&self, name: &str) -> Option<String> {
        self.find(name).is_none().then(|| match &self.keeper {
            Some(keeper) => keeper.trouble(name),
            None => {
                format!("The operator's certificate does not cover {name}. Ask for one that does.")
            }
        })
    }

    /// What the authority expects at `/.well-known/acme-challenge/TOKEN`.
    pub fn http_proof(&self, token: &str) -> Option<String> {
        self.keeper.as_ref()?.proofs.for_http(token)
    }

    pub fn responder(&self) -> Option<Responder> {
        self.keeper.clone().map(Responder)
    }

    /// Shakes hands. A name with no certificate gets one first if it `is_in_use`, and is refused
    /// if not, so that a stranger cannot have any ordered.
    pub async fn accept<F: Future<Output = bool>>(
        &self,
        stream: TcpStream,
        is_in_use: impl FnOnce(String) -> F,
    ) -> io::Result<TlsStream<TcpStream>> {
        let greeting = LazyConfigAcceptor::new(Acceptor::default(), stream);
        let greeting = timeout(CLIENT_PATIENCE, greeting).await??;
        let hello = greeting.client_hello();
        let name = hello.server_name().unwrap_or_default().to_ascii_lowercase();
        if hello.alpn().is_some_and(|mut offered| offered.any(|it| it == ALPN_PROTOCOL)) {
            if let Some(proof) = self.keeper.as_ref().and_then(|it| it.proofs.for_tls(&name)) {
                timeout(CLIENT_PATIENCE, greeting.into_stream(proof)).await??;
            }
            return Err(io::Error::other("an authority's check carries no request"));
        }
        let may_order = self.file_for(&name).is_none()
            && self.keeper.as_ref().is_some_and(|keeper| keeper.is_wanting(&name));
        if may_order && is_in_use(name.clone()).await {
            self.obtain(&name).await;
        }
        // With the wrong certificate, a client can at least say what is wrong.
        let certificate = self.find(&name).or_else(|| self.from_files.read().clone());
        let certificate = certificate.ok_or_else(|| io::Error::other("no certificate"))?;
        timeout(CLIENT_PATIENCE, greeting.into_stream(certificate.config)).await?
    }

    fn find(&self, name: &str) -> Option<Certificate> {
        self.file_for(name).or_else(|| self.keeper.as_ref()?.find(name))
    }

    fn file_for(&self, name: &str) -> Option<Certificate> {
        self.from_files.read().as_ref().filter(|it| it.covers(name)).cloned()
    }
}

//! An image in a registry: pulled without credentials, or pushed.

use std::{error::Error as _, io, iter, net::IpAddr, time::Duration};

use bytes::Bytes;
use futures::TryStreamExt;
use oci_client::{
    Client, Reference, RegistryOperation,
    client::{ClientConfig, ClientProtocol},
    errors::OciDistributionError,
    manifest::{
        IMAGE_MANIFEST_LIST_MEDIA_TYPE, IMAGE_MANIFEST_MEDIA_TYPE, OCI_IMAGE_INDEX_MEDIA_TYPE,
        OCI_IMAGE_MEDIA_TYPE,
    },
    secrets::RegistryAuth,
};
use sablon_egress::{Egress, Tunnel};
use sablon_protocol::{Code, Error, OrInternal, Result, api::Push};
use tokio_util::io::StreamReader;

use crate::{Blob, Blobs, Source, export::Part, manifest::Descriptor};

/// How long a registry may take to answer, and to send the next bytes of a blob.
const PATIENCE: Duration = Duration::from_secs(30);
/// The client counts the whole upload of a blob as waiting for the answer.
const PUSH_PATIENCE: Duration = Duration::from_mins(30);
/// The client keeps all but a blob in memory, however large.
const MAX_ANSWER_BYTES: u64 = 16 << 20;
const MANIFEST_TYPES: [&str; 4] = [
    OCI_IMAGE_INDEX_MEDIA_TYPE,
    OCI_IMAGE_MEDIA_TYPE,
    IMAGE_MANIFEST_LIST_MEDIA_TYPE,
    IMAGE_MANIFEST_MEDIA_TYPE,
];

pub(crate) struct Registry {
    client: Client,
    reference: Reference,
    patience: Duration,
    /// A registry names other hosts, for its tokens and its blobs, and this judges them all.
    tunnel: Option<Tunnel>,
}

impl Registry {
    /// With no guard, it may be at any address.
    pub(crate) async fn new(reference: &str, guard: Option<&Egress>) -> Result<Self> {
        Self::with_patience(reference, guard, PATIENCE).await
    }

    pub(crate) async fn for_pushing(reference: &str, guard: Option<&Egress>) -> Result<Self> {
        Self::with_patience(reference, guard, PUSH_PATIENCE).await
    }

    /// Sends the blobs that the registry lacks, and then the manifest. Gives the full reference.
    pub(crate) async fn push(
        &self,
        to: &Push,
        blobs: Vec<Part>,
        manifest: Bytes,
    ) -> Result<String> {
        let Self { client, reference, .. } = self;
        self.allow(MAX_ANSWER_BYTES);
        let refused = |why: &str| {
            Code::PushFailed.because(format!("{reference} cannot be pushed: {why:.300}."))
        };
        let failed = |error| match error {
            OciDistributionError::UnauthorizedError { .. }
            | OciDistributionError::AuthenticationFailure(_)
            | OciDistributionError::ServerError { code: 401 | 403, .. } => {
                refused("the registry needs other credentials")
            }
            other => refused(&explain(&other)),
        };
        let auth = match (to.username.clone(), to.password.clone()) {
            (Some(username), Some(password)) => RegistryAuth::Basic(username, password),
            (None, None) => RegistryAuth::Anonymous,
            _ => return Err(Code::InvalidRequest.because("Give both a username and a password.")),
        };
        let greeting =
            tokio::time::timeout(PATIENCE, client.auth(reference, &auth, RegistryOperation::Push));
        greeting
            .await
            .map_err(|_| refused("the registry did not answer in time"))?
            .map_err(failed)?;
        for Part { digest, size, bytes } in blobs {
            let digest = digest.to_string();
            if !client.blob_exists(reference, &digest).await.unwrap_or(false) {
                let bytes = bytes.map_err(OciDistributionError::from);
                client
                    .push_blob_stream(reference, bytes, &digest, Some(size))
                    .await
                    .map_err(failed)?;
            }
        }
        let kind = OCI_IMAGE_MEDIA_TYPE.parse().or_internal("naming a media type")?;
        client.push_manifest_raw(reference, manifest, kind).await.map_err(failed)?;
        Ok(reference.whole())
    }

    async fn with_patience(
        reference: &str,
        guard: Option<&Egress>,
        patience: Duration,
    ) -> Result<Self> {
        let reference: Reference = reference.parse().map_err(|error| {
            Code::InvalidRequest.because(format!(
                "\"{reference:.200}\" is not an image reference, such as node:24: {error}."
            ))
        })?;
        let is_local = is_loopback(reference.resolve_registry());
        let mut tunnel = None;
        if let Some(guard) = guard {
            guard.resolve(host_of(reference.resolve_registry()), 0).await?;
            tunnel = Some(guard.tunnel().await?);
        }
        let proxy = tunnel.as_ref().map(|tunnel| tunnel.url.clone());
        let config = ClientConfig {
            http_proxy: proxy.clone(),
            https_proxy: proxy,
            protocol: if is_local { ClientProtocol::Http } else { ClientProtocol::Https },
            read_timeout: Some(patience),
            use_monolithic_push: true,
            user_agent: "sablon",
            ..ClientConfig::default()
        };
        let client = Client::try_from(config).or_internal("making a registry's client")?;
        Ok(Self { client, reference, patience, tunnel })
    }

    async fn fetch_manifest(&self, reference: &Reference) -> Result<Bytes> {
        let auth = RegistryAuth::Anonymous;
        let request = self.client.pull_manifest_raw(reference, &auth, &MANIFEST_TYPES);
        Ok(self.answer(request).await?.0)
    }

    async fn answer<T>(
        &self,
        request: impl Future<Output = oci_client::errors::Result<T>>,
    ) -> Result<T> {
        self.allow(MAX_ANSWER_BYTES);
        match tokio::time::timeout(self.patience, request).await {
            Ok(answer) => answer.map_err(|error| self.unavailable(&explain(&error))),
            Err(_) => Err(self.unavailable("the registry did not answer in time")),
        }
    }

    fn allow(&self, bytes: u64) {
        self.tunnel.iter().for_each(|tunnel| tunnel.allow(bytes));
    }

    fn unavailable(&self, why: &str) -> Error {
        Code::ImageUnavailable.because(format!("{} cannot be pulled: {why:.300}.", self.reference))
    }
}

impl Source for Registry {
    async fn root(&self) -> Result<Bytes> {
        self.fetch_manifest(&self.reference).await
    }

    async fn manifest(&self, listed: &Descriptor) -> Result<Bytes> {
        self.fetch_manifest(&self.reference.clone_with_digest(listed.digest.to_string())).await
    }
}

impl Blobs for Registry {
    async fn blob(&self, listed: &Descriptor) -> Result<Blob> {
        let digest = listed.digest.to_string();
        let stream = self.answer(self.client.pull_blob_stream(&self.reference, &*digest)).await?;
        self.allow(u64::MAX);
        Ok(Box::new(StreamReader::new(
            stream.map_err(|error| io::Error::other(root_cause(&error))),
        )))
    }
}

/// Never quotes a body that is not a registry's, since the address may be any server's.
fn explain(error: &OciDistributionError) -> String {
    use OciDistributionError::*;
    match error {
        UnauthorizedError { .. } | AuthenticationFailure(_) => {
            "there is no such image, or it needs credentials".to_owned()
        }
        RegistryError { envelope, .. } => {
            let message = envelope.errors.first().map_or("", |error| &error.message);
            format!("the registry says {message:?}")
        }
        ServerError { code, .. } => format!("the registry answered with status {code}"),
        RequestError(error) => format!("the registry cannot be reached ({})", root_cause(error)),
        other => other.source().map_or_else(|| other.to_string(), root_cause),
    }
}

fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}

fn host_of(registry: &str) -> &str {
    registry.split_once(':').map_or(registry, |(host, _port)| host)
}

/// Whether a reference can mean nothing but a registry on this machine.
pub fn is_on_loopback(reference: &str) -> bool {
    reference.parse().is_ok_and(|it: Reference| is_loopback(it.resolve_registry()))
}

fn is_loopback(registry: &str) -> bool {
    let host = host_of(registry);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tokio::{
        io::{AsyncReadExt, AsyncWriteExt},
        net::TcpListener,
    };

    use super::*;
    use crate::manifest::read_document;

    #[test]
    fn only_loopback_goes_without_tls() {
        for registry in ["localhost", "localhost:5000", "127.0.0.1:5000", "127.8.0.1"] {
            assert!(is_loopback(registry), "{registry}");
        }
        for registry in ["localhost.example.com", "127.0.0.1.example.com:5000", "192.0.2.1:5000"] {
            assert!(!is_loopback(registry), "{registry}");
        }
    }

    /// Answers every request with these bytes, and then with silence.
    async fn stalling_after(answer: &'static str) -> Registry {
        #[allow(deprecated, reason = "ring is our one provider")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let reference = format!("{}/app", listener.local_addr().unwrap());
        tokio::spawn(async move {
            let mut held = Vec::new();
            while let Ok((mut client, _)) = listener.accept().await {
                client.read_buf(&mut Vec::with_capacity(4096)).await.unwrap();
                client.write_all(answer.as_bytes()).await.unwrap();
                held.push(client);
            }
        });
        Registry::with_patience(&reference, None, Duration::from_millis(300)).await.unwrap()
    }

    #[tokio::test]
    async fn a_registry_that_never_answers_times_out() {
        let error = stalling_after("").await.root().await.unwrap_err();
        assert_eq!(error.code, Code::ImageUnavailable);
        assert!(error.message.contains("time"), "{error}");
    }

    #[tokio::test]
    async fn a_blob_that_stops_halfway_times_out() {
        let registry = stalling_after("HTTP/1.1 200 OK\r\nContent-Length: 8\r\n\r\nhalf").await;
        let listed = json!({ "digest": format!("sha256:{:064}", 0), "size": 8 });
        let listed = serde_json::from_value(listed).unwrap();
        let read = async { read_document(registry.blob(&listed).await?).await };

        let error = read.await.unwrap_err();
        assert_eq!(error.code, Code::ImageUnavailable);
        assert!(error.message.contains("time"), "{error}");
    }
}

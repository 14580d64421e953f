//! A typed client for the HTTP API. It translates, and holds no rules: the server judges every
//! name, path and size.

mod accounts;
mod administration;
mod apps;
mod archive;
mod assistant;
mod code;
mod deployments;
mod error;
mod files;
mod git;
mod keys;
mod platform;
mod processes;
mod project;
mod request;
mod services;
mod templates;
mod usage;
mod versions;

use std::time::Duration;

use futures::stream::BoxStream;
pub use reqwest::Body;
use url::{Host, Url};

pub use self::{
    apps::AppClient,
    error::{Error, Result},
    processes::{Attachment, Input, Output},
    project::{Power, ProjectClient},
    services::Log,
};

/// What the server sends bit by bit. Dropping it hangs up.
pub type Stream<T> = BoxStream<'static, Result<T>>;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// One server. Clones share their connections.
#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    url: String,
    token: String,
    /// Encoded for its header.
    team: Option<String>,
}

impl Client {
    /// `url` is the server's bare address, such as `http://127.0.0.1:7420`.
    pub fn new(url: &str, token: &str) -> Result<Self> {
        let parsed = Url::parse(url)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| Error::BadUrl(url.to_owned()))?;
        choose_crypto();
        let mut http = reqwest::Client::builder()
            .user_agent(concat!("sablon/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            // A socket is an upgrade, which HTTP/2 does not have.
            .http1_only()
            .tcp_nodelay(true);
        if parsed.scheme() == "http" {
            // Reading the system's certificates takes longer than most requests.
            http = http.tls_certs_only([]);
        }
        if is_loopback(&parsed) {
            http = http.no_proxy();
        }
        Ok(Self {
            http: http.build().map_err(Error::broken)?,
            url: parsed.as_str().trim_end_matches('/').to_owned(),
            token: token.to_owned(),
            team: None,
        })
    }

    /// The same caller, acting in the team of that name or id.
    pub fn in_team(&self, team: &str) -> Self {
        Self { team: Some(request::segment(team)), ..self.clone() }
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// Its connections, its token and its team, for speaking another protocol to the same server.
    pub fn credentials(&self) -> (reqwest::Client, &str, Option<&str>) {
        (self.http.clone(), &self.token, self.team.as_deref())
    }
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        None => false,
    }
}

/// Makes ring the process's provider for TLS, as it must be before any HTTP client is built.
pub fn choose_crypto() {
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but is our one provider")]
    let _ = rustls::crypto::ring::default_provider().install_default();
}

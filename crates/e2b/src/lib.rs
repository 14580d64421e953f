//! The API that E2B's SDKs speak: a door that translates, and holds no rules.
//!
//! An E2B sandbox is a project of its own kind. `control` makes, pauses and removes it, with an API
//! key. `inside` stands in for E2B's agent in the sandbox, with that sandbox's access token.
//! `ports` lets visitors through to the gateway.

mod control;
mod extract;
#[cfg(debug_assertions)]
pub mod fuzzing;
mod inside;
mod ports;
mod refusal;
mod tokens;

use std::sync::Arc;

use axum::{Router, extract::Request, response::IntoResponse};
use sablon_accounts::Accounts;
use sablon_gateway::{Address, E2B_SUBDOMAIN, Site};
use sablon_projects::Projects;
use sablon_sandboxes::Sandboxes;
use tower::{ServiceExt, service_fn};

use crate::{extract::header, inside::Watchers, tokens::Tokens};

/// Where the SDKs believe that E2B's agent listens.
const AGENT_PORT: u16 = 49983;
/// The SDKs choose what to send by it.
const AGENT_VERSION: &str = "0.6.4";
const ID_HEADER: &str = "e2b-sandbox-id";
const PORT_HEADER: &str = "e2b-sandbox-port";

pub struct Door {
    accounts: Accounts,
    projects: Projects,
    sandboxes: Sandboxes,
    site: Site,
    tokens: Tokens,
    watchers: Watchers,
}

type Shared = Arc<Door>;

impl Door {
    pub fn new(
        accounts: Accounts,
        projects: Projects,
        sandboxes: Sandboxes,
        site: Site,
        secret_key: [u8; 32],
    ) -> Self {
        let (tokens, watchers) = (Tokens::new(secret_key), Watchers::default());
        Self { accounts, projects, sandboxes, site, tokens, watchers }
    }

    /// Takes E2B's routes, and leaves all else to `rest`.
    pub fn in_front_of(self, rest: Router) -> Router {
        let door = Arc::new(self);
        let inside = inside::router(&door);
        let all = control::router(&door).merge(inside.clone()).fallback_service(rest.clone());
        // Readies the routes once, and not at each request.
        let [inside, all, rest] = [inside, all, rest].map(|routes| routes.with_state(()));
        Router::new().fallback_service(service_fn(move |mut request: Request| {
            let (door, inside, all, rest) =
                (door.clone(), inside.clone(), all.clone(), rest.clone());
            async move {
                let host =
                    header(request.headers(), "host").unwrap_or_default().to_ascii_lowercase();
                let subdomain = door.site.subdomain_in(&host).filter(|it| *it != E2B_SUBDOMAIN);
                match subdomain.map_or_else(|| addressed_by_headers(&request), Address::parse) {
                    Some(Address { project, port: AGENT_PORT }) => {
                        request.extensions_mut().insert(project);
                        inside.oneshot(request).await
                    }
                    Some(address) => {
                        match door.admit(&address, &mut request, subdomain.is_none()).await {
                            Ok(()) => rest.oneshot(request).await,
                            Err(refusal) => Ok(refusal.into_response()),
                        }
                    }
                    None if subdomain.is_some() => rest.oneshot(request).await,
                    None => all.oneshot(request).await,
                }
            }
        }))
    }

    /// With the port, so that `PORT-ID.DOMAIN` is an address that works.
    fn domain(&self) -> String {
        let origin = self.site.studio_origin();
        origin.split_once("//").map_or(&*origin, |(_, domain)| domain).into()
    }
}

fn addressed_by_headers(request: &Request) -> Option<Address> {
    let project = header(request.headers(), ID_HEADER)?.parse().ok()?;
    let port = header(request.headers(), PORT_HEADER).map_or(Ok(AGENT_PORT), str::parse).ok()?;
    Some(Address { project, port })
}

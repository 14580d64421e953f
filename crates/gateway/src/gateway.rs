//! Sorts the requests that `entrance` lets in by host, and takes each preview's through its steps.

use std::sync::Arc;

use axum::{Router, extract::Request, middleware, response::Response};
use http::{HeaderValue, Method, header};
use sablon_accounts::{Accounts, Caller};
use sablon_projects::Projects;
use sablon_protocol::{
    Code, Id, Result,
    api::{Preview, Share},
};
use sablon_publish::Publisher;
use sablon_store::ShareRecord;
use tower::{ServiceExt, service_fn};

use crate::{
    Site,
    access::{Access, Admitted, LINK_PATH, Vouched},
    address::{Address, OUR_PATHS, Target},
    console::{self, CONSOLE_PATH},
    cross_origin,
    from_app::Fence,
    handed_out::HandedOut,
    headers::host,
    page::Language,
    presence::{self, INPUT_PATH},
    proxy::Proxy,
    published,
    replies::{refusal, uncached},
    script::{SCRIPT_PATH, script},
    site::is_navigation,
    waiting::{self, PROGRESS_PATH},
};

#[derive(Clone)]
pub struct Gateway(pub(crate) Arc<Parts>);

pub(crate) struct Parts {
    pub(crate) site: Site,
    projects: Projects,
    pub(crate) publisher: Publisher,
    pub(crate) access: Access,
    pub(crate) proxy: Proxy,
    pub(crate) handed_out: HandedOut,
    fence: Fence,
}

impl Gateway {
    pub fn new(
        site: Site,
        secret_key: [u8; 32],
        accounts: Accounts,
        projects: Projects,
        publisher: Publisher,
    ) -> Self {
        Self(Arc::new(Parts {
            access: Access::new(site.clone(), secret_key, accounts, projects.clone()),
            proxy: Proxy::new(site.clone()),
            handed_out: HandedOut::default(),
            fence: Fence::new(&site),
            site,
            projects,
            publisher,
        }))
    }

    /// A link and a token that open one port of a project for a week, or until the caller's access ends.
    pub fn preview(&self, to: &Caller, project: &Id, port: u16) -> Preview {
        let address = Address { project: project.clone(), port };
        self.0.handed_out.note(&address);
        self.0.access.grant(&address, to)
    }

    pub fn describe(&self, project: &Id, share: ShareRecord) -> Share {
        self.0.access.describe(&Address { project: project.clone(), port: share.port }, share)
    }

    /// Takes every subdomain of the domain, and leaves all other hosts to `api`.
    pub fn in_front_of(self, api: Router) -> Router {
        let guard = middleware::from_fn_with_state(self.0.site.clone(), cross_origin::guard);
        // Readies the routes once, and not at each request.
        let api = api.layer(guard).with_state(());
        Router::new().fallback_service(service_fn(move |request: Request| {
            let (gateway, api) = (self.clone(), api.clone());
            async move {
                let host = host(request.headers());
                let subdomain = gateway.0.site.subdomain_in(&host);
                if let Some(app) = subdomain.and_then(|it| gateway.0.publisher.at(it)) {
                    return Ok(published::answer(&gateway.0, &app, request).await);
                }
                match subdomain.map(Address::parse) {
                    Some(address) => Ok(gateway.answer(address, &host, request).await),
                    None => api.oneshot(request).await,
                }
            }
        }))
    }

    async fn answer(&self, address: Option<Address>, host: &str, request: Request) -> Response {
        let as_page = is_navigation(request.headers()).then(|| Language::of(request.headers()));
        let outcome = match address {
            Some(address) => {
                let origin = format!("{}://{host}", self.0.site.scheme());
                self.serve(&Target { address, origin }, request).await
            }
            None => Err(Code::NotFound.because(
                "A preview's host name begins with its port and its project's id. \
                 `sablon preview` gives the link.",
            )),
        };
        let mut response = outcome.unwrap_or_else(|error| refusal(error, as_page));
        self.0.fence.put_around(response.headers_mut());
        response
    }

    async fn serve(&self, target: &Target, request: Request) -> Result<Response> {
        let Parts { access, projects, proxy, .. } = &*self.0;
        if request.uri().path().strip_prefix(OUR_PATHS) == Some(LINK_PATH) {
            return access
                .follow_link(target, request.uri(), request.headers())
                .await
                .map(uncached);
        }
        let admitted = match request.extensions().get::<Vouched>() {
            Some(_) => Admitted::default(),
            None => access.admit(target, request.method(), request.headers()).await?,
        };
        let sandbox = projects.sandbox_of(&target.address.project).await?;

        if let Some(path) = request.uri().path().strip_prefix(OUR_PATHS) {
            return match path {
                PROGRESS_PATH => Ok(waiting::progress(
                    &sandbox,
                    target.address.port,
                    Language::of(request.headers()),
                )
                .await),
                SCRIPT_PATH => Ok(script()),
                INPUT_PATH
                    if request.method() == Method::POST && !Vouched::lets_sleep(&request) =>
                {
                    presence::take_input(&sandbox).await
                }
                CONSOLE_PATH if request.method() == Method::POST => {
                    console::take_report(&sandbox, target.address.port, admitted, request).await
                }
                _ => Err(Code::NotFound.because(format!("Paths in `{OUR_PATHS}` are Sablon's."))),
            };
        }
        if request.method() == Method::CONNECT {
            return Err(Code::MethodNotAllowed.because("A preview does not take CONNECT."));
        }
        let mut response = proxy.forward(&sandbox, target, request, access.lapse(admitted)).await?;
        // Left to guess, a browser would go on showing files that have just been changed.
        let caching = response.headers_mut().entry(header::CACHE_CONTROL);
        caching.or_insert(HeaderValue::from_static("no-store"));
        Ok(response)
    }
}

//! Who may see a preview. A refusal wakes nothing, and does not tell whether the project exists.

use std::{future::pending, time::Duration};

use axum::response::{IntoResponse, Redirect, Response};
use http::{HeaderMap, Method, Uri, header};
use jiff::Timestamp;
use sablon_accounts::{Accounts, Caller, Pass};
use sablon_projects::Projects;
use sablon_protocol::{
    Code, Result,
    api::{PREVIEW_TOKEN_HEADER, Preview, Role, Share},
};
use sablon_store::ShareRecord;

use crate::{
    Site,
    address::{Address, OUR_PATHS, Target},
    from_app::partition_cookies,
    headers::text,
    site::is_navigation,
    token::{Terms, Tokens},
};

/// Under [`OUR_PATHS`].
pub(crate) const LINK_PATH: &str = "enter";
/// Two, so that revoking a link does not lock out an owner who has tried it.
const COOKIE: &str = "preview";
const SHARE_COOKIE: &str = "share";
/// It exists only in another site's frame, where the app's cookies must be partitioned too.
pub(crate) const FRAMED_COOKIE: &str = "framed";
const LIFETIME: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// On a request, it says that a door in front has let a visitor in.
#[derive(Clone, Copy)]
pub struct Vouched {
    pub may_wake: bool,
}

impl Vouched {
    pub(crate) fn lets_sleep<B>(request: &http::Request<B>) -> bool {
        request.extensions().get::<Self>().is_some_and(|vouched| !vouched.may_wake)
    }
}

/// By default a visitor, by a share link or to a public port.
#[derive(Default)]
pub(crate) struct Admitted {
    pub(crate) role: Option<Role>,
    pass: Option<Pass>,
}

pub(crate) struct Access {
    site: Site,
    tokens: Tokens,
    accounts: Accounts,
    projects: Projects,
}

impl Access {
    pub(crate) fn new(
        site: Site,
        secret_key: [u8; 32],
        accounts: Accounts,
        projects: Projects,
    ) -> Self {
        Self { site, tokens: Tokens::new(secret_key), accounts, projects }
    }

    pub(crate) fn grant(&self, address: &Address, to: &Caller) -> Preview {
        let expires_at = to.expires_at().unwrap_or(Timestamp::MAX).min(Timestamp::now() + LIFETIME);
        let terms = Terms { expiry: expires_at, pass: to.pass() };
        let (url, token) = (self.site.origin_of(address), self.tokens.issue(address, &terms));
        Preview { port: address.port, link: link(&url, &token), url, token, expires_at }
    }

    pub(crate) fn describe(&self, address: &Address, share: ShareRecord) -> Share {
        let ShareRecord { id, port, public, created_at, expires_at } = share;
        let url = self.site.origin_of(address);
        let link = if public { url } else { link(&url, &self.tokens.issue_for_share(&id)) };
        Share { id, port, public, link, local_only: self.site.is_local(), created_at, expires_at }
    }

    /// Moves a link's token from the address bar into a cookie.
    pub(crate) async fn follow_link(
        &self,
        target: &Target,
        link: &Uri,
        headers: &HeaderMap,
    ) -> Result<Response> {
        let mut query = link.query().unwrap_or_default().split('&');
        let token = query.find_map(|pair| pair.strip_prefix("token=")).unwrap_or_default();
        let (cookie, expiry) = match self.first_to_open(&target.address, vec![token.into()]).await?
        {
            Some((_, expiry)) => (COOKIE, expiry),
            None => {
                let shares = self.shares(&target.address).await?;
                let share = shares.iter().find(|share| self.tokens.is_for_share(&share.id, token));
                (SHARE_COOKIE, share.and_then(|share| share.expires_at).ok_or_else(|| {
                    Code::Unauthorized.because("This link has expired, was revoked or is incomplete. Ask for a new one.")
                })?)
            }
        };
        let lifetime =
            Timestamp::now().duration_until(expiry).unsigned_abs() + Duration::from_secs(1);
        let cookie = self.site.set_cookie(cookie, token, lifetime);
        let mut response = ([(header::SET_COOKIE, cookie)], Redirect::to("/")).into_response();
        if text(headers, "sec-fetch-site") == Some("cross-site")
            && text(headers, "sec-fetch-dest") == Some("iframe")
        {
            let mark = self.site.set_cookie(FRAMED_COOKIE, "1", LIFETIME);
            response.headers_mut().append(header::SET_COOKIE, mark);
            partition_cookies(response.headers_mut());
        }
        Ok(response)
    }

    pub(crate) async fn admit(
        &self,
        target: &Target,
        method: &Method,
        headers: &HeaderMap,
    ) -> Result<Admitted> {
        let sent = text(headers, PREVIEW_TOKEN_HEADER);
        let is_own_request = || {
            let is_rightly_framed = method == Method::GET
                && is_navigation(headers)
                && self.site.is_referred_by_framer(headers);
            is_rightly_framed || self.site.is_from(&target.origin, method, headers)
        };
        let cookies = self.site.cookies(headers, COOKIE).collect();
        let by_cookie = self.first_to_open(&target.address, cookies).await?;
        let by_header =
            self.first_to_open(&target.address, Vec::from_iter(sent.map(String::from))).await?;
        let has_cookie = by_cookie.is_some();
        if let Some((admitted, _)) = by_header.or(by_cookie.filter(|_| is_own_request())) {
            return Ok(admitted);
        }

        let shares = self.shares(&target.address).await?;
        let is_shared =
            |token: &str| shares.iter().any(|it| self.tokens.is_for_share(&it.id, token));
        let has_cookie =
            has_cookie || self.site.cookies(headers, SHARE_COOKIE).any(|it| is_shared(&it));
        if shares.iter().any(|share| share.public)
            || sent.is_some_and(is_shared)
            || (has_cookie && is_own_request())
        {
            Ok(Admitted::default())
        } else if has_cookie {
            Err(Code::Forbidden.because("A private preview takes no requests from other pages."))
        } else if is_navigation(headers) {
            Err(Code::Unauthorized
                .because("To see it, open its link. You can get one with `sablon preview`."))
        } else {
            Err(Code::Unauthorized.because(
                "This preview is private. Send a token for this project and port, less than a \
                 week old, as `X-Sablon-Preview-Token`.",
            ))
        }
    }

    /// Returns once the access that let them in has ended.
    pub(crate) fn lapse(&self, admitted: Admitted) -> impl Future<Output = ()> + use<> {
        let accounts = self.accounts.clone();
        async move {
            match admitted.pass.zip(admitted.role) {
                Some((pass, role)) => accounts.lapse_of(&pass, role).await,
                None => pending().await,
            }
        }
    }

    /// Whom the first good token admits, and until when.
    async fn first_to_open(
        &self,
        address: &Address,
        tokens: Vec<String>,
    ) -> Result<Option<(Admitted, Timestamp)>> {
        for token in tokens {
            let Some(Terms { expiry, pass }) = self.tokens.check(address, &token) else { continue };
            let role = match &pass {
                Some(pass) => self.accounts.role_of(pass).await?,
                None => Some(Role::Operator),
            };
            if role.is_some() {
                return Ok(Some((Admitted { role, pass }, expiry)));
            }
        }
        Ok(None)
    }

    pub(crate) async fn shares(&self, address: &Address) -> Result<Vec<ShareRecord>> {
        let mut shares = self.projects.shares(&address.project).await?;
        shares.retain(|share| share.port == address.port);
        Ok(shares)
    }
}

fn link(origin: &str, token: &str) -> String {
    format!("{origin}{OUR_PATHS}{LINK_PATH}?token={token}")
}

//! Who may see a preview. The answer never depends on the project, so a refusal wakes nothing and
//! does not tell whether it exists.

use std::time::Duration;

use axum::{
    extract::Request,
    response::{IntoResponse, Redirect, Response},
};
use http::{Method, header};
use jiff::Timestamp;
use sablon_protocol::{
    Code, Result,
    api::{PREVIEW_TOKEN_HEADER, Preview},
};

use crate::{
    Site,
    address::{Address, OUR_PATHS, Target},
    headers::text,
    site::{is_navigation, is_referred_by},
    token::Tokens,
};

/// Under [`OUR_PATHS`].
pub(crate) const LINK_PATH: &str = "enter";
const COOKIE: &str = "preview";
const LIFETIME: Duration = Duration::from_secs(7 * 24 * 60 * 60);

pub(crate) struct Access {
    site: Site,
    tokens: Tokens,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Visitor {
    Browser,
    Program,
}

impl Access {
    pub(crate) fn new(site: Site, secret_key: [u8; 32]) -> Self {
        Self { site, tokens: Tokens::new(secret_key) }
    }

    pub(crate) fn grant(&self, address: &Address) -> Preview {
        let expires_at = Timestamp::now() + LIFETIME;
        let (url, token) = (self.site.origin_of(address), self.tokens.issue(address, expires_at));
        let link = format!("{url}{OUR_PATHS}{LINK_PATH}?token={token}");
        Preview { port: address.port, url, link, token, expires_at }
    }

    /// Moves a link's token from the address bar into a cookie.
    pub(crate) fn follow_link(&self, target: &Target, request: &Request) -> Result<Response> {
        let mut query = request.uri().query().unwrap_or_default().split('&');
        let token = query.find_map(|pair| pair.strip_prefix("token=")).unwrap_or_default();
        let expiry = self.tokens.check(&target.address, token).ok_or_else(|| {
            Code::Unauthorized.because(
                "This link has expired or is incomplete. Get a new one with `sablon preview`.",
            )
        })?;
        let lifetime = Timestamp::now().duration_until(expiry).unsigned_abs();
        let cookie = self.site.set_cookie(COOKIE, token, lifetime);
        Ok(([(header::SET_COOKIE, cookie)], Redirect::to("/")).into_response())
    }

    pub(crate) fn admit(&self, target: &Target, request: &Request) -> Result<Visitor> {
        let (method, headers) = (request.method(), request.headers());
        let opens = |token: &str| self.tokens.check(&target.address, token).is_some();
        if text(headers, PREVIEW_TOKEN_HEADER).is_some_and(opens) {
            return Ok(Visitor::Program);
        }
        if !self.site.cookies(headers, COOKIE).any(|token| opens(&token)) {
            return Err(Code::Unauthorized.because(if is_navigation(headers) {
                "To see it, open its link. You can get one with `sablon preview`."
            } else {
                "This preview is private. Send a token for this project and port, less than a \
                 week old, as `X-Sablon-Preview-Token`."
            }));
        }
        let is_framed_by_studio = || {
            method == Method::GET
                && is_navigation(headers)
                && is_referred_by(&self.site.studio_origin(), headers)
        };
        if self.site.is_from(&target.origin, method, headers) || is_framed_by_studio() {
            Ok(Visitor::Browser)
        } else {
            Err(Code::Forbidden.because("A private preview takes no requests from other pages."))
        }
    }
}

//! Signing a browser in, with a link or a password, and out.

use std::{net::IpAddr, time::Duration};

use sablon_protocol::{
    Code, Id, Result,
    api::{PasswordSignIn, SignInLink},
};
use sablon_store::{Credential, CredentialKind, UserKey};

use crate::{Accounts, Identity, checks, hash, new_secret};

pub const SIGN_IN_PATH: &str = "/sign-in";
pub const SESSION_LIFETIME: Duration = Duration::from_hours(30 * 24);
const LINK_LIFETIME: Duration = Duration::from_hours(24);

impl Accounts {
    /// It works once.
    pub async fn sign_in_link(&self, who: &Identity) -> Result<SignInLink> {
        who.require_in_person()?;
        self.link_for(&who.user).await
    }

    /// Trades a sign-in link's code for a session. Any page can send a browser to a link, so that
    /// never replaces someone else's `present` session.
    pub async fn sign_in_by_link(
        &self,
        code: &str,
        present: Option<&str>,
        from: IpAddr,
    ) -> Result<String> {
        self.throttle.admit(from)?;
        let link = self.store.credential_hashed(&hash(code)).await?;
        let present = self.store.credential_hashed(&hash(present.unwrap_or_default())).await?;
        match link.filter(|link| link.kind == CredentialKind::SignInLink) {
            Some(link) if present.is_some_and(|session| session.user != link.user) => {
                Err(Code::Conflict.because("This link is someone else's. Sign out first."))
            }
            Some(link) if self.store.remove_credential(&link.id).await? => {
                self.begin_session(&link.user, "sign_in_by_link", from).await
            }
            _ => {
                Err(Code::Unauthorized.because("This link has expired, or has been used already."))
            }
        }
    }

    pub async fn sign_in_by_password(&self, given: PasswordSignIn, from: IpAddr) -> Result<String> {
        const ACTION: &str = "sign_in_by_password";
        let email = checks::email(&given.email)?;
        self.throttle.admit_guess(from, &email)?;
        let user = self.store.user(UserKey::Email(&email)).await?;
        let known = user.as_ref().and_then(|user| user.password_hash.clone());
        match (self.passwords.matches(given.password, known).await?, user) {
            (true, Some(user)) => self.begin_session(&user.id, ACTION, from).await,
            (_, user) => {
                // What was typed is left out unless it is an account's, since it may be a password.
                let target = user.and_then(|user| user.email).unwrap_or_default();
                self.deed_of_a_stranger(from, ACTION, target).end(401);
                Err(Code::Unauthorized.because("The email address or the password is wrong."))
            }
        }
    }

    pub async fn sign_out(&self, session: &str) -> Result<()> {
        let credential = self.store.credential_hashed(&hash(session)).await?;
        if let Some(session) = credential.filter(|it| it.kind == CredentialKind::Session) {
            self.store.remove_credential(&session.id).await?;
            self.standings.reconsider();
        }
        Ok(())
    }

    pub(crate) async fn link_for(&self, user: &Id) -> Result<SignInLink> {
        let (code, link) = self.issue(CredentialKind::SignInLink, user, LINK_LIFETIME).await?;
        let expires_at = link.created_at + LINK_LIFETIME;
        Ok(SignInLink {
            link: format!("{}{SIGN_IN_PATH}?code={code}", self.studio_origin),
            expires_at,
        })
    }

    /// `how` is for the audit log.
    pub(crate) async fn begin_session(&self, user: &Id, how: &str, from: IpAddr) -> Result<String> {
        let (secret, session) = self.issue(CredentialKind::Session, user, SESSION_LIFETIME).await?;
        if let Some(identity) = self.identify(Some(session), from).await? {
            identity.deed(None, how, identity.label().into()).end(200);
        }
        self.flush_audit().await;
        Ok(secret)
    }

    async fn issue(
        &self,
        kind: CredentialKind,
        to: &Id,
        lifetime: Duration,
    ) -> Result<(String, Credential)> {
        let (secret, created_at) = (new_secret(), sablon_store::now());
        let expires_at = Some(created_at + lifetime);
        let credential =
            Credential { id: Id::random(), user: to.clone(), created_at, expires_at, kind };
        self.store.add_credential(&credential, &hash(&secret)).await?;
        Ok((secret, credential))
    }
}

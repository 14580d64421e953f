//! Signing in through an OpenID Connect provider.
//!
//! An account is found by the provider's subject alone. An address that merely matches proves
//! nothing, since nobody has verified the account's own.

mod provider;

use std::net::IpAddr;

use sablon_protocol::{
    Code, Result,
    api::{Invitation, SignInMethods},
};
use sablon_store::{Invited, UserEdit, UserKey, UserRecord};
use serde::Deserialize;

pub use self::provider::OidcSettings;
pub(crate) use self::provider::Provider;
use self::provider::{Person, derived};
use crate::{Accounts, checks, new_secret};

/// The query with which the provider sends the browser back.
#[derive(Deserialize)]
pub struct OidcReturn {
    code: Option<String>,
    state: Option<String>,
}

impl Accounts {
    pub fn sign_in_methods(&self) -> SignInMethods {
        SignInMethods { oidc: self.oidc.as_ref().map(Provider::host) }
    }

    /// Gives the address to send the browser to, and a ticket for it to keep until it returns. With
    /// a session, the identity is to be connected to that account.
    pub async fn begin_oidc(
        &self,
        invitation: Option<&str>,
        session: Option<&str>,
        from: IpAddr,
    ) -> Result<(String, String)> {
        self.throttle.admit(from)?;
        let (provider, secret) = (self.provider()?, new_secret());
        if let Some(code) = invitation {
            self.invitation(code, from).await?;
        }
        // A browser keeps the cookie of a session that has ended, and then means to sign in.
        let session = match session {
            Some(session) => match self.by_session(session, from).await {
                Err(error) if error.code == Code::Unauthorized => None,
                found => found.map(|_| Some(session))?,
            },
            None => None,
        };
        // Only that session's holder could have made this, so a ticket that is planted connects nothing.
        let connects = session.map(|session| derived(session, &secret)).unwrap_or_default();
        let ticket = format!("{secret}.{connects}.{}", invitation.unwrap_or_default());
        Ok((provider.address_for(&secret).await?, ticket))
    }

    /// Gives a new session, unless it has connected the identity to the present one.
    pub async fn finish_oidc(
        &self,
        back: OidcReturn,
        ticket: &str,
        session: Option<&str>,
        from: IpAddr,
    ) -> Result<Option<String>> {
        self.throttle.admit(from)?;
        let not_ours =
            || Code::Unauthorized.because("This sign-in was cancelled, or began elsewhere.");
        let [secret, connects, invitation] = Vec::from_iter(ticket.split('.'))[..] else {
            return Err(not_ours());
        };
        let is_ours = back.state == Some(derived("state", secret));
        let code = back.code.filter(|_| is_ours).ok_or_else(not_ours)?;
        let person = self.provider()?.person(code, secret).await?;

        if let Some(session) = session.filter(|session| derived(session, secret) == connects) {
            let who = self.by_session(session, from).await?;
            let edit = UserEdit { oidc_subject: Some(&person.subject), ..UserEdit::default() };
            self.store.edit_user(&who.user, edit).await?;
            who.deed(None, "connect_oidc", person.subject).end(200);
            return Ok(None);
        }
        let invitation = match invitation {
            "" => None,
            code => Some(self.invitation(code, from).await?),
        };
        let user = self.account_of(person, invitation, from).await?;
        self.begin_session(&user.id, "sign_in_by_oidc", from).await.map(Some)
    }

    async fn account_of(
        &self,
        person: Person,
        linked: Option<Invitation>,
        from: IpAddr,
    ) -> Result<UserRecord> {
        if let Some(user) = self.store.user(UserKey::OidcSubject(&person.subject)).await? {
            if let Some(invitation) = linked.filter(|it| user.email.as_ref() == Some(&it.email)) {
                self.accept(&invitation, &user, false, from).await?;
            }
            return Ok(user);
        }
        let email =
            person.verified_email.and_then(|it| checks::email(&it).ok()).unwrap_or_default();
        // Only an operator's counts: any team's owner can invite any address.
        let waiting =
            self.store.invitations(Invited::ByAnOperatorAs(&email)).await?.into_iter().next();
        let Some(invitation) = linked.or(waiting) else {
            return Err(match self.store.user(UserKey::Email(&email)).await? {
                Some(_) => sablon_store::account_exists(),
                None => Code::Forbidden.because("You have not been invited to this server."),
            });
        };
        let name = person.name.and_then(|name| checks::name(&name).ok());
        let mut user =
            UserRecord::new(name.unwrap_or(invitation.email.clone()), invitation.email.clone());
        user.oidc_subject = Some(person.subject);
        self.accept(&invitation, &user, true, from).await.map(|_| user)
    }

    fn provider(&self) -> Result<&Provider> {
        let none = || Code::NotFound.because("This server has no OpenID Connect provider.");
        self.oidc.as_ref().ok_or_else(none)
    }
}

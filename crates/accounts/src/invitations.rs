//! Invitations: the only way to an account, or into a team. Sablon sends no mail, so whoever
//! invites passes the link on.

use std::{net::IpAddr, time::Duration};

use sablon_protocol::{
    Code, Error, Id, Result,
    api::{
        Invitation, InvitationView, Membership, NewAccount, NewInvitation, Role, checks::require,
    },
};
use sablon_store::{Invited, UserKey, UserRecord};

use crate::{Accounts, Caller, Identity, checks, hash, new_secret};

const LIFETIME: Duration = Duration::from_hours(7 * 24);
const MAX_WAITING: usize = 1000;

impl Accounts {
    pub async fn invite(&self, owner: &Caller, new: NewInvitation) -> Result<Invitation> {
        require(self.invitations(owner).await?.len() < MAX_WAITING, || {
            format!("A team has at most {MAX_WAITING} invitations waiting.")
        })?;
        let (email, role) = (checks::email(&new.email)?, checks::role_in_a_team(new.role)?);
        if self.members(owner).await?.iter().any(|member| member.email.as_ref() == Some(&email)) {
            return Err(Code::AlreadyExists.because(format!("{email} is in the team already.")));
        }
        let team = self.store.team_called(owner.owner().as_str()).await?.ok_or_else(spent)?.name;
        let (code, expires_at) = (new_secret(), sablon_store::now() + LIFETIME);
        // After `#`, the code stays out of proxies' logs.
        let link = Some(format!("{}/join#{code}", self.studio_origin));
        let invitation = Invitation { id: Id::random(), email, role, team, expires_at, link };
        self.store.invite(owner.owner(), &owner.user, &invitation, &hash(&code)).await?;
        Ok(invitation)
    }

    pub async fn invitations(&self, owner: &Caller) -> Result<Vec<Invitation>> {
        owner.require(Role::Owner)?;
        self.store.invitations(Invited::To(owner.owner())).await
    }

    pub async fn withdraw_invitation(&self, owner: &Caller, id: &Id) -> Result<()> {
        owner.require(Role::Owner)?;
        let existed = self.store.remove_invitation(owner.owner(), id).await?;
        let missing = || Code::NotFound.because(format!("There is no invitation {id}."));
        existed.then_some(()).ok_or_else(missing)
    }

    pub async fn read_invitation(&self, code: &str, from: IpAddr) -> Result<InvitationView> {
        let invitation = self.invitation(code, from).await?;
        let has_account = self.store.user(UserKey::Email(&invitation.email)).await?.is_some();
        Ok(InvitationView { invitation, has_account })
    }

    /// Gives a session.
    pub async fn sign_up(&self, new: NewAccount, from: IpAddr) -> Result<String> {
        let invitation = self.invitation(&new.code, from).await?;
        let mut user = UserRecord::new(checks::name(&new.name)?, invitation.email.clone());
        user.password_hash = Some(self.passwords.hash(new.password).await?);
        self.accept(&invitation, &user, true, from).await?;
        self.begin_session(&user.id, "sign_up", from).await
    }

    /// For someone who has an account.
    pub async fn join(&self, who: &Identity, code: &str) -> Result<Membership> {
        who.require_in_person()?;
        let (invitation, user) =
            (self.invitation(code, who.address).await?, self.user(&who.user).await?);
        if user.email.as_ref() != Some(&invitation.email) {
            let email = invitation.email;
            return Err(Code::Forbidden.because(format!("This invitation is for {email}.")));
        }
        let id = self.accept(&invitation, &user, false, who.address).await?;
        Ok(Membership { id, name: invitation.team, role: invitation.role })
    }

    pub(crate) async fn invitation(&self, code: &str, from: IpAddr) -> Result<Invitation> {
        self.throttle.admit(from)?;
        self.store.invitations(Invited::ByCodeHashed(&hash(code))).await?.pop().ok_or_else(spent)
    }

    /// Gives the team.
    pub(crate) async fn accept(
        &self,
        invitation: &Invitation,
        user: &UserRecord,
        is_new: bool,
        from: IpAddr,
    ) -> Result<Id> {
        let team = self.store.accept(&invitation.id, user, is_new).await?.ok_or_else(spent)?;
        let Invitation { email, role, .. } = invitation;
        let deed = self.deed_of_a_stranger(from, "accept_invitation", format!("{email} as {role}"));
        deed.by(email, &team).end(200);
        Ok(team)
    }
}

fn spent() -> Error {
    Code::NotFound.because("This invitation has expired, was withdrawn or has been used already.")
}

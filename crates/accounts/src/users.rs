//! A user's own account, and what an operator may do to anyone's.

use sablon_protocol::{
    Code, Id, Result,
    api::{
        AccountChanges, Me, Membership, Page, Paging, Role, SignInLink, User, UserChanges,
        checks::{limit, require},
    },
};
use sablon_store::{UserEdit, UserKey, UserRecord};

use crate::{Accounts, Caller, Identity, Whereabouts, checks, identity::session_ended};

impl Accounts {
    pub async fn me(&self, who: &Identity, at: Whereabouts<'_>) -> Result<Me> {
        let found = self.store.user_with_teams(&who.user).await?;
        let (user, mut teams) = found.ok_or_else(session_ended)?;
        let team = match who.acting(at).await {
            Ok(caller) => self
                .store
                .team_called(caller.owner().as_str())
                .await?
                .map(|team| Membership { id: team.id, name: team.name, role: caller.role() }),
            Err(refusal) if refusal.code == Code::Forbidden => None,
            Err(error) => return Err(error),
        };
        teams.retain(|team| who.within(team.id.clone()).is_some());
        let project = who.grant().and_then(|grant| grant.project.clone());
        let mut user = user.describe();
        // It may be in a stranger's browser, who has no need to know who made it.
        if project.is_some() {
            (user.email, user.invited_by) = (None, None);
        }
        Ok(Me { user, team, teams, project, expires_at: who.expires_at() })
    }

    pub async fn change_account(&self, who: &Identity, changes: AccountChanges) -> Result<User> {
        who.require_in_person()?;
        let user = self.user(&who.user).await?;
        let name = changes.name.as_deref().map(checks::name).transpose()?;
        let email = changes.email.as_deref().map(checks::email).transpose()?;
        // Nothing verifies an address, so anyone else keeps the one that they were invited at.
        if email.is_some() && email != user.email && !user.is_operator {
            return Err(Code::Forbidden.because("Only an operator chooses their email address."));
        }
        let password_hash = match changes.password {
            Some(new) => {
                self.require_password(who, &user, changes.current_password).await?;
                Some(self.passwords.hash(new).await?)
            }
            None => None,
        };
        let edit = UserEdit {
            name: name.as_deref(),
            email: email.as_deref(),
            password_hash: password_hash.as_deref(),
            ..UserEdit::default()
        };
        self.store.edit_user(&user.id, edit).await?;
        if password_hash.is_some() {
            self.store.sign_out_everywhere(&user.id, who.credential().map(|it| &it.id)).await?;
            self.standings.reconsider();
        }
        Ok(self.user(&user.id).await?.describe())
    }

    pub async fn users(&self, operator: &Caller, paging: Paging) -> Result<Page<User>> {
        operator.require(Role::Operator)?;
        let limit = limit(paging.limit)?;
        let users = self.store.users(paging.after.as_deref(), limit + 1).await?;
        let users = users.iter().map(UserRecord::describe).collect();
        Ok(Page::of(users, limit, |user| user.email.clone().unwrap_or_default()))
    }

    pub async fn change_user(&self, operator: &Caller, who: &str, to: UserChanges) -> Result<User> {
        operator.require_in_person()?;
        let user = self.managed_user(operator, who).await?;
        require(!to.operator || user.id.as_str() == who, || {
            "A team's owner can make an account with any email address, so promote a user by their \
             id. `sablon admin users` shows it, and who invited them."
                .into()
        })?;
        let edit = UserEdit { is_operator: Some(to.operator), ..UserEdit::default() };
        self.store.edit_user(&user.id, edit).await?;
        if !to.operator {
            self.store.withdraw_operators_invitations(&user.id).await?;
        }
        self.standings.reconsider();
        Ok(UserRecord { is_operator: to.operator, ..user }.describe())
    }

    /// For a password that was forgotten or stolen: the link is then the only way in.
    pub async fn reset_user(&self, operator: &Caller, who: &str) -> Result<SignInLink> {
        operator.require_in_person()?;
        let user = self.managed_user(operator, who).await?;
        self.store.lock_out(&user.id).await?;
        self.standings.reconsider();
        self.link_for(&user.id).await
    }

    /// Their teams keep their projects.
    pub async fn remove_user(&self, operator: &Caller, who: &str) -> Result<()> {
        self.store.remove_user(&self.managed_user(operator, who).await?.id).await?;
        self.standings.reconsider();
        Ok(())
    }

    pub(crate) async fn user(&self, id: &Id) -> Result<UserRecord> {
        self.store.user(UserKey::Id(id)).await?.ok_or_else(session_ended)
    }

    async fn managed_user(&self, operator: &Caller, id_or_email: &str) -> Result<UserRecord> {
        operator.require(Role::Operator)?;
        let user = match id_or_email.parse() {
            Ok(id) => self.store.user(UserKey::Id(&id)).await?,
            Err(_) => self.store.user(UserKey::Email(&id_or_email.to_lowercase())).await?,
        };
        match user {
            None => Err(Code::NotFound.because(format!("There is no user {id_or_email:.80?}."))),
            Some(user) if user.id == self.admin => {
                Err(Code::Conflict
                    .because("The admin token stands for this user, who stays as is."))
            }
            Some(user) => Ok(user),
        }
    }

    /// The admin token is proof enough, which is how the administrator replaces a forgotten one.
    async fn require_password(
        &self,
        who: &Identity,
        user: &UserRecord,
        given: Option<String>,
    ) -> Result<()> {
        if user.password_hash.is_none() || who.credential().is_none() {
            return Ok(());
        }
        self.throttle.admit_guess(who.address, who.label())?;
        let matches = self.passwords.matches(given.unwrap_or_default(), user.password_hash.clone());
        let wrong = || Code::Forbidden.because("The current password is wrong.");
        matches.await?.then_some(()).ok_or_else(wrong)
    }
}

//! A team's members.

use sablon_protocol::{
    Code, Result,
    api::{Member, Role},
};

use crate::{Accounts, Caller, checks};

impl Accounts {
    pub async fn members(&self, caller: &Caller) -> Result<Vec<Member>> {
        self.store.members(caller.owner()).await
    }

    pub async fn change_member(&self, owner: &Caller, who: &str, role: Role) -> Result<Member> {
        owner.require(Role::Owner)?;
        let member = self.put_member(owner, who, Some(checks::role_in_a_team(role)?)).await?;
        Ok(Member { role, ..member })
    }

    pub async fn remove_member(&self, owner: &Caller, who: &str) -> Result<Member> {
        owner.require(Role::Owner)?;
        self.put_member(owner, who, None).await
    }

    pub async fn leave_team(&self, caller: &Caller) -> Result<()> {
        caller.require_in_person()?;
        self.put_member(caller, caller.user.as_str(), None).await.map(drop)
    }

    async fn put_member(
        &self,
        by: &Caller,
        id_or_email: &str,
        role: Option<Role>,
    ) -> Result<Member> {
        let wanted = id_or_email.to_lowercase();
        let is_meant = |it: &Member| it.id.as_str() == wanted || it.email.as_ref() == Some(&wanted);
        let member = self.members(by).await?.into_iter().find(is_meant).ok_or_else(|| {
            Code::NotFound.because(format!("The team has no member {id_or_email:.80?}."))
        })?;
        self.store.change_member(by.owner(), &member.id, role).await?;
        self.standings.reconsider();
        Ok(member)
    }
}

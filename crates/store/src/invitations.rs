//! Invitations to a team. Only a hash of each one's code is kept.

use sablon_protocol::{Id, OrInternal, Result, api::Invitation};
use sqlx::{Row, query, sqlite::SqliteRow};

use crate::{Store, UserRecord, columns::Columns, unless_taken, users::account_exists};

pub enum Invited<'a> {
    To(&'a Id),
    ByCodeHashed(&'a str),
    /// To that email address.
    ByAnOperatorAs(&'a str),
}

macro_rules! select_invitations {
    ($condition:literal) => {
        concat!(
            "SELECT i.*, t.name AS team FROM invitations i JOIN teams t ON t.id = i.team_id WHERE ",
            $condition,
            " AND i.expires_at > $2 ORDER BY i.expires_at, i.id"
        )
    };
}

impl Store {
    /// In place of any earlier one to that address.
    pub async fn invite(&self, team: &Id, by: &Id, new: &Invitation, hash: &str) -> Result<()> {
        let invite = async {
            let mut transaction = self.writer.begin().await?;
            query(
                "DELETE FROM invitations WHERE expires_at <= $1 OR (email = $2 AND team_id = $3)",
            )
            .bind(crate::now().as_millisecond())
            .bind(&new.email)
            .bind(team.as_str())
            .execute(&mut *transaction)
            .await?;
            query("INSERT INTO invitations VALUES ($1, $2, $3, $4, $5, $6, $7)")
                .bind(new.id.as_str())
                .bind(hash)
                .bind(team.as_str())
                .bind(by.as_str())
                .bind(&new.email)
                .bind(new.role.to_string())
                .bind(new.expires_at.as_millisecond())
                .execute(&mut *transaction)
                .await?;
            transaction.commit().await
        };
        invite.await.or_internal("adding an invitation")
    }

    /// Those that have not expired, the oldest first.
    pub async fn invitations(&self, which: Invited<'_>) -> Result<Vec<Invitation>> {
        let (sql, key) = match which {
            Invited::To(team) => (select_invitations!("i.team_id = $1"), team.as_str()),
            Invited::ByCodeHashed(hash) => (select_invitations!("i.hash = $1"), hash),
            Invited::ByAnOperatorAs(email) => (
                select_invitations!(
                    "i.email = $1 AND i.inviter_id IN (SELECT id FROM users WHERE is_operator = 1)"
                ),
                email,
            ),
        };
        query(sql)
            .bind(key)
            .bind(crate::now().as_millisecond())
            .try_map(|row: SqliteRow| {
                Ok(Invitation {
                    id: row.word("id")?,
                    email: row.try_get("email")?,
                    role: row.word("role")?,
                    team: row.try_get("team")?,
                    expires_at: row.time("expires_at")?,
                    link: None,
                })
            })
            .fetch_all(&self.readers)
            .await
            .or_internal("reading invitations")
    }

    /// Says whether there was one.
    pub async fn remove_invitation(&self, team: &Id, id: &Id) -> Result<bool> {
        let removal = query("DELETE FROM invitations WHERE team_id = $1 AND id = $2");
        let removed = removal.bind(team.as_str()).bind(id.as_str()).execute(&self.writer).await;
        Ok(removed.or_internal("removing an invitation")?.rows_affected() > 0)
    }

    /// Uses the invitation up to put a user in its team, who is added first if they are new. Gives
    /// the team, unless the invitation has gone meanwhile.
    pub async fn accept(
        &self,
        invitation: &Id,
        user: &UserRecord,
        is_new: bool,
    ) -> Result<Option<Id>> {
        let accept = async {
            let mut transaction = self.writer.begin().await?;
            let used = query("DELETE FROM invitations WHERE id = $1 RETURNING *");
            let used = used.bind(invitation.as_str()).fetch_optional(&mut *transaction).await?;
            let Some(used) = used else { return Ok(None) };
            if is_new {
                user.insert(used.try_get("inviter_id")?, &mut transaction).await?;
            }
            let team: Id = used.word("team_id")?;
            query("INSERT INTO members VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING")
                .bind(user.id.as_str())
                .bind(team.as_str())
                .bind(used.try_get::<&str, _>("role")?)
                .bind(crate::now().as_millisecond())
                .execute(&mut *transaction)
                .await?;
            transaction.commit().await.map(|()| Some(team))
        };
        unless_taken(accept.await, account_exists)
    }
}

//! Who is in which team.

use sablon_protocol::{
    Code, Id, OrInternal, Result,
    api::{Member, Membership, Role},
};
use sqlx::{Row, query, query_scalar, sqlite::SqliteRow};

use crate::{Store, UserRecord, columns::Columns};

impl Store {
    /// A user, with their teams in the order in which they joined them.
    pub async fn user_with_teams(&self, id: &Id) -> Result<Option<(UserRecord, Vec<Membership>)>> {
        let read = async {
            let rows = query(
                "SELECT u.*, m.team_id, m.role, t.name AS team_name FROM users u
                 LEFT JOIN members m ON m.user_id = u.id LEFT JOIN teams t ON t.id = m.team_id
                 WHERE u.id = $1 ORDER BY m.joined_at, m.team_id",
            );
            let rows = rows.bind(id.as_str()).fetch_all(&self.readers).await?;
            let mut teams = Vec::new();
            for row in &rows {
                if let Some(id) = row.word("team_id")? {
                    let (name, role) = (row.try_get("team_name")?, row.word("role")?);
                    teams.push(Membership { id, name, role });
                }
            }
            let user = rows.first().map(UserRecord::from_row).transpose();
            user.map(|user| user.zip(Some(teams)))
        };
        read.await.or_internal("reading a user's teams")
    }

    pub async fn members(&self, team: &Id) -> Result<Vec<Member>> {
        query(
            "SELECT * FROM members m JOIN users u ON u.id = m.user_id WHERE m.team_id = $1
             ORDER BY m.joined_at, u.id",
        )
        .bind(team.as_str())
        .try_map(|row: SqliteRow| {
            Ok(Member {
                id: row.word("id")?,
                name: row.try_get("name")?,
                email: row.try_get("email")?,
                role: row.word("role")?,
                joined_at: row.time("joined_at")?,
            })
        })
        .fetch_all(&self.readers)
        .await
        .or_internal("listing members")
    }

    /// With no role they leave, and their tokens with them. A team's last owner does neither.
    pub async fn change_member(&self, team: &Id, user: &Id, role: Option<Role>) -> Result<()> {
        let change = async {
            let mut transaction = self.writer.begin().await?;
            let owners = "SELECT user_id FROM members WHERE team_id = $1 AND role = 'owner'";
            let owners: Vec<String> =
                query_scalar(owners).bind(team.as_str()).fetch_all(&mut *transaction).await?;
            if role != Some(Role::Owner) && owners == [user.as_str()] {
                return Ok(false);
            }
            let of_them = |sql| query(sql).bind(team.as_str()).bind(user.as_str());
            if let Some(role) = role {
                let update =
                    of_them("UPDATE members SET role = $3 WHERE team_id = $1 AND user_id = $2");
                update.bind(role.to_string()).execute(&mut *transaction).await?;
            } else {
                for sql in [
                    "DELETE FROM members WHERE team_id = $1 AND user_id = $2",
                    "DELETE FROM secrets WHERE team_id = $1 AND user_id = $2",
                ] {
                    of_them(sql).execute(&mut *transaction).await?;
                }
            }
            if role != Some(Role::Owner) {
                // They could otherwise come back by an invitation of their own.
                let sent =
                    of_them("DELETE FROM invitations WHERE team_id = $1 AND inviter_id = $2");
                sent.execute(&mut *transaction).await?;
            }
            transaction.commit().await.map(|()| true)
        };
        change.await.or_internal("changing a member")?.then_some(()).ok_or_else(|| {
            Code::Conflict.because("A team keeps at least one owner. Make another one first.")
        })
    }
}

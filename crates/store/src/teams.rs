//! Teams.

use sablon_protocol::{Code, Error, Id, OrInternal, Result, api::TeamQuota};
use sqlx::{Row, query, sqlite::SqliteRow};

use crate::{
    Store,
    columns::{Columns, json},
    unless_taken,
};

#[derive(Debug, Clone)]
pub struct TeamRecord {
    pub id: Id,
    pub name: String,
    pub quota: TeamQuota,
}

impl TeamRecord {
    fn from_row(row: SqliteRow) -> sqlx::Result<Self> {
        Ok(Self { id: row.word("id")?, name: row.try_get("name")?, quota: row.json("quota")? })
    }

    fn name_taken(&self) -> Error {
        Code::AlreadyExists.because(format!("There is already a team named {:?}.", self.name))
    }
}

impl Store {
    /// Adds it, or changes it.
    pub async fn put_team(&self, team: &TeamRecord) -> Result<()> {
        let put = query(
            "INSERT INTO teams (id, name, quota) VALUES ($1, $2, $3)
             ON CONFLICT (id) DO UPDATE SET name = $2, quota = $3 WHERE teams.is_removed = 0",
        );
        let put = put.bind(team.id.as_str()).bind(&team.name).bind(json(&team.quota));
        unless_taken(put.execute(&self.writer).await.map(drop), || team.name_taken())
    }

    /// An id wins over a name that looks like one.
    pub async fn team_called(&self, id_or_name: &str) -> Result<Option<TeamRecord>> {
        query(
            "SELECT * FROM teams WHERE (id = $1 OR lower(name) = lower($1)) AND is_removed = 0
             ORDER BY id = $1 DESC LIMIT 1",
        )
        .bind(id_or_name)
        .try_map(TeamRecord::from_row)
        .fetch_optional(&self.readers)
        .await
        .or_internal("reading a team")
    }

    pub async fn team_of_project(&self, project: &str) -> Result<Option<TeamRecord>> {
        query("SELECT t.* FROM teams t JOIN projects p ON p.owner_id = t.id WHERE p.id = $1")
            .bind(project)
            .try_map(TeamRecord::from_row)
            .fetch_optional(&self.readers)
            .await
            .or_internal("reading a project's team")
    }

    /// In order of name.
    pub async fn teams(&self, after_name: &str, limit: u32) -> Result<Vec<TeamRecord>> {
        query(
            "SELECT * FROM teams WHERE lower(name) > lower($1) AND is_removed = 0
             ORDER BY lower(name) LIMIT $2",
        )
        .bind(after_name)
        .bind(i64::from(limit))
        .try_map(TeamRecord::from_row)
        .fetch_all(&self.readers)
        .await
        .or_internal("listing teams")
    }

    /// Says whether it went, which it does only if it has no project and no template.
    pub async fn remove_team(&self, id: &Id) -> Result<bool> {
        let remove = async {
            let mut transaction = self.writer.begin().await?;
            // No name begins with a space.
            let removal = query(
                "UPDATE teams SET is_removed = 1, name = ' ' || id WHERE id = $1
                 AND NOT EXISTS (SELECT 1 FROM projects WHERE owner_id = $1)
                 AND NOT EXISTS (SELECT 1 FROM templates WHERE owner_id = $1)",
            );
            if removal.bind(id.as_str()).execute(&mut *transaction).await?.rows_affected() == 0 {
                return Ok(false);
            }
            for sql in [
                "DELETE FROM members WHERE team_id = $1",
                "DELETE FROM invitations WHERE team_id = $1",
                "DELETE FROM secrets WHERE team_id = $1",
                "DELETE FROM webhooks WHERE team_id = $1",
            ] {
                query(sql).bind(id.as_str()).execute(&mut *transaction).await?;
            }
            transaction.commit().await.map(|()| true)
        };
        remove.await.or_internal("removing a team")
    }
}

//! Share links and public ports.

use jiff::Timestamp;
use sablon_protocol::{Id, OrInternal, Result};
use sqlx::{Row, query, sqlite::SqliteRow};

use crate::{Store, columns::Columns};

#[derive(Debug, Clone)]
pub struct ShareRecord {
    pub id: Id,
    pub port: u16,
    pub public: bool,
    pub created_at: Timestamp,
    pub expires_at: Option<Timestamp>,
}

impl Store {
    pub async fn add_share(&self, project: &Id, share: &ShareRecord) -> Result<()> {
        let expired = query("DELETE FROM shares WHERE project_id = $1 AND expires_at <= $2");
        let expired = expired.bind(project.as_str()).bind(share.created_at.as_millisecond());
        expired.execute(&self.writer).await.or_internal("removing expired shares")?;
        query("INSERT INTO shares VALUES ($1, $2, $3, $4, $5, $6)")
            .bind(share.id.as_str())
            .bind(project.as_str())
            .bind(i64::from(share.port))
            .bind(i64::from(share.public))
            .bind(share.created_at.as_millisecond())
            .bind(share.expires_at.map(Timestamp::as_millisecond))
            .execute(&self.writer)
            .await
            .or_internal("adding a share")?;
        Ok(())
    }

    /// Those that have not expired, oldest first.
    pub async fn shares(&self, project: &Id) -> Result<Vec<ShareRecord>> {
        query(
            "SELECT * FROM shares WHERE project_id = $1 AND (expires_at IS NULL OR expires_at > $2)
             ORDER BY created_at",
        )
        .bind(project.as_str())
        .bind(crate::now().as_millisecond())
        .try_map(|row: SqliteRow| {
            let expires = row.try_get::<Option<i64>, _>("expires_at")?;
            Ok(ShareRecord {
                id: row.word("id")?,
                port: row.try_get("port")?,
                public: row.try_get::<i64, _>("is_public")? == 1,
                created_at: row.time("created_at")?,
                expires_at: expires.map(|_| row.time("expires_at")).transpose()?,
            })
        })
        .fetch_all(&self.readers)
        .await
        .or_internal("listing shares")
    }

    /// Says whether there was one.
    pub async fn remove_share(&self, project: &Id, share: &Id) -> Result<bool> {
        let remove = query("DELETE FROM shares WHERE project_id = $1 AND id = $2");
        let removed =
            remove.bind(project.as_str()).bind(share.as_str()).execute(&self.writer).await;
        Ok(removed.or_internal("removing a share")?.rows_affected() > 0)
    }
}

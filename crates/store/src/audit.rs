//! The audit log.

use jiff::Timestamp;
use sablon_protocol::{Id, OrInternal, Result, api::AuditEntry};
use sqlx::{query, sqlite::SqliteRow};

use crate::{
    Store,
    columns::{Columns, json},
};

impl Store {
    /// Also forgets what is older than `horizon`.
    pub async fn append_to_audit(&self, entries: &[AuditEntry], horizon: Timestamp) -> Result<()> {
        let append = async {
            let mut transaction = self.writer.begin().await?;
            let old = query("DELETE FROM audit WHERE at < $1").bind(horizon.as_millisecond());
            old.execute(&mut *transaction).await?;
            for entry in entries {
                query("INSERT INTO audit VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING")
                    .bind(entry.at.as_millisecond())
                    .bind(entry.id.as_str())
                    .bind(entry.team.as_ref().map(Id::as_str))
                    .bind(json(entry))
                    .execute(&mut *transaction)
                    .await?;
            }
            transaction.commit().await
        };
        append.await.or_internal("writing the audit log")
    }

    /// The newest first, from before the entry with that time, in milliseconds, and id.
    pub async fn audit(
        &self,
        team: Option<&Id>,
        (at, id): (i64, &str),
        limit: u32,
    ) -> Result<Vec<AuditEntry>> {
        let sql = match team {
            Some(_) => {
                "SELECT entry FROM audit WHERE team_id = $1 AND (at, id) < ($2, $3)
                 ORDER BY at DESC, id DESC LIMIT $4"
            }
            None => {
                "SELECT entry FROM audit WHERE $1 IS NULL AND (at, id) < ($2, $3)
                 ORDER BY at DESC, id DESC LIMIT $4"
            }
        };
        query(sql)
            .bind(team.map(Id::as_str))
            .bind(at)
            .bind(id)
            .bind(i64::from(limit))
            .try_map(|row: SqliteRow| row.json("entry"))
            .fetch_all(&self.readers)
            .await
            .or_internal("reading the audit log")
    }
}

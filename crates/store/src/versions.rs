//! The list of each sandbox's versions.

use sablon_protocol::{Id, OrInternal, Result, code::Saved};
use sqlx::{Row, SqliteConnection, query, sqlite::SqliteRow};

use crate::{
    Store,
    columns::{Columns, json},
};

impl Store {
    /// The newest first.
    pub async fn versions(&self, sandbox: &Id) -> Result<Vec<Saved>> {
        query("SELECT * FROM versions WHERE sandbox_id = $1 ORDER BY number DESC")
            .bind(sandbox.as_str())
            .try_map(|row: SqliteRow| {
                let mut saved: Saved = row.json("saved")?;
                saved.version.parent = row.word("parent_id")?;
                saved.version.current = row.try_get::<i64, _>("is_current")? == 1;
                Ok(saved)
            })
            .fetch_all(&self.readers)
            .await
            .or_internal("listing versions")
    }

    pub async fn add_version(&self, sandbox: &Id, saved: &Saved) -> Result<()> {
        let add = async {
            let mut transaction = self.writer.begin().await?;
            insert_version(sandbox, saved, &mut transaction).await?;
            transaction.commit().await
        };
        add.await.or_internal("adding a version")
    }

    pub async fn set_current_version(&self, sandbox: &Id, version: &Id) -> Result<()> {
        let set =
            async { make_current(sandbox, version, &mut *self.writer.acquire().await?).await };
        set.await.or_internal("changing the current version")
    }

    /// What followed one of them then follows its parent.
    pub async fn remove_versions(&self, sandbox: &Id, versions: &[Id]) -> Result<()> {
        const STEPS: [&str; 2] = [
            "UPDATE versions
             SET parent_id = (SELECT parent_id FROM versions WHERE sandbox_id = $1 AND id = $2)
             WHERE sandbox_id = $1 AND parent_id = $2",
            "DELETE FROM versions WHERE sandbox_id = $1 AND id = $2",
        ];
        let remove = async {
            let mut transaction = self.writer.begin().await?;
            for version in versions {
                for step in STEPS {
                    let step = query(step).bind(sandbox.as_str()).bind(version.as_str());
                    step.execute(&mut *transaction).await?;
                }
            }
            transaction.commit().await
        };
        remove.await.or_internal("removing versions")
    }

    pub async fn remove_all_versions(&self, sandbox: &Id) -> Result<()> {
        let remove = query("DELETE FROM versions WHERE sandbox_id = $1").bind(sandbox.as_str());
        remove.execute(&self.writer).await.map(drop).or_internal("removing versions")
    }
}

/// As the newest. If it is current, no other is.
pub(crate) async fn insert_version(
    sandbox: &Id,
    saved: &Saved,
    on: &mut SqliteConnection,
) -> sqlx::Result<()> {
    query(
        "INSERT INTO versions SELECT $1, $2, COALESCE(MAX(number), 0) + 1, $3, 0, $4
         FROM versions WHERE sandbox_id = $1",
    )
    .bind(sandbox.as_str())
    .bind(saved.version.id.as_str())
    .bind(saved.version.parent.as_ref().map(Id::as_str))
    .bind(json(saved))
    .execute(&mut *on)
    .await?;
    if saved.version.current { make_current(sandbox, &saved.version.id, on).await } else { Ok(()) }
}

async fn make_current(sandbox: &Id, version: &Id, on: &mut SqliteConnection) -> sqlx::Result<()> {
    let set = query(
        "UPDATE versions SET is_current = CASE WHEN id = $2 THEN 1 ELSE 0 END
         WHERE sandbox_id = $1 AND (id = $2 OR is_current = 1)",
    );
    set.bind(sandbox.as_str()).bind(version.as_str()).execute(on).await.map(drop)
}

//! Sandboxes, and the history of their states.

use jiff::Timestamp;
use sablon_lifecycle::{Spec, Status};
use sablon_protocol::{Id, OrInternal, Result, api::State, machine::Files};
use sqlx::{
    Row, Sqlite, SqliteConnection,
    query::Query,
    sqlite::{SqliteArguments, SqliteRow},
};

use crate::{
    Store,
    columns::{Columns, json},
};

#[derive(Debug, Clone, PartialEq)]
pub struct SandboxRecord {
    pub id: Id,
    pub owner: Id,
    pub machine: String,
    /// Counts its containers. Whatever concerns an earlier one is dropped.
    pub generation: u64,
    pub latest: Revision,
    pub files: Files,
    pub spec: Spec,
}

/// A status, and its place in the sandbox's history.
#[derive(Debug, Clone, PartialEq)]
pub struct Revision {
    pub number: u64,
    pub at: Timestamp,
    pub status: Status,
}

impl Revision {
    pub fn first() -> Self {
        Self { number: 0, at: crate::now(), status: State::NotStarted.into() }
    }

    pub fn followed_by(&self, status: Status) -> Self {
        Self { number: self.number + 1, at: crate::now(), status }
    }

    fn from_row(row: &SqliteRow) -> sqlx::Result<Self> {
        let status = Status {
            state: row.word("state")?,
            operation: row.json("operation")?,
            failure: row.json("failure")?,
        };
        Ok(Self { number: row.try_get("revision")?, at: row.time("changed_at")?, status })
    }
}

impl SandboxRecord {
    pub(crate) fn from_row(row: &SqliteRow) -> sqlx::Result<Self> {
        Ok(Self {
            id: row.word("id")?,
            owner: row.word("owner_id")?,
            machine: row.try_get("machine")?,
            generation: row.try_get("generation")?,
            latest: Revision::from_row(row)?,
            files: row.json("files")?,
            spec: row.json("spec")?,
        })
    }

    /// Binds `$1` to `$6`: the id, then the latest revision.
    fn revision_query(&self, sql: &'static str) -> Query<'_, Sqlite, SqliteArguments> {
        let Revision { number, at, status } = &self.latest;
        sqlx::query(sql)
            .bind(self.id.as_str())
            .bind(*number as i64)
            .bind(at.as_millisecond())
            .bind(status.state.to_string())
            .bind(status.operation.as_ref().map(json))
            .bind(status.failure.as_ref().map(json))
    }

    /// Inserts or updates the row, unless another machine or a later generation has it.
    pub(crate) async fn write(&self, connection: &mut SqliteConnection) -> sqlx::Result<()> {
        let upsert = "
            INSERT INTO sandboxes (id, revision, changed_at, state, operation, failure,
                                   owner_id, machine, generation, files, spec)
            VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
            ON CONFLICT (id) DO UPDATE
            SET revision = $2, changed_at = $3, state = $4, operation = $5, failure = $6,
                generation = $9, files = $10, spec = $11
            WHERE sandboxes.machine = $8 AND sandboxes.generation <= $9";
        let written = self
            .revision_query(upsert)
            .bind(self.owner.as_str())
            .bind(&self.machine)
            .bind(self.generation as i64)
            .bind(json(&self.files))
            .bind(json(&self.spec))
            .execute(&mut *connection)
            .await?;
        if written.rows_affected() == 0 {
            return Err(sqlx::Error::InvalidArgument("a later generation holds the row".into()));
        }
        let remember = "
            INSERT INTO sandbox_history (sandbox_id, revision, changed_at, state, operation, failure)
            VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING";
        self.revision_query(remember).execute(connection).await?;
        Ok(())
    }
}

impl Store {
    pub async fn save_sandbox(&self, sandbox: &SandboxRecord) -> Result<()> {
        let save = async {
            let mut transaction = self.writer.begin().await?;
            sandbox.write(&mut transaction).await?;
            transaction.commit().await
        };
        save.await.or_internal("saving a sandbox")
    }

    /// Takes the sandbox's project and history with it.
    pub async fn remove_sandbox(&self, id: &Id) -> Result<()> {
        let remove = sqlx::query("DELETE FROM sandboxes WHERE id = $1").bind(id.as_str());
        remove.execute(&self.writer).await.or_internal("removing a sandbox")?;
        Ok(())
    }

    pub async fn sandbox(&self, id: &Id) -> Result<Option<SandboxRecord>> {
        sqlx::query("SELECT * FROM sandboxes WHERE id = $1")
            .bind(id.as_str())
            .try_map(|row| SandboxRecord::from_row(&row))
            .fetch_optional(&self.readers)
            .await
            .or_internal("reading a sandbox")
    }

    /// The machine's sandboxes that should have a container, or were in a transition.
    pub async fn active_sandboxes(&self, machine: &str) -> Result<Vec<SandboxRecord>> {
        sqlx::query(
            "SELECT * FROM sandboxes WHERE machine = $1
             AND (operation IS NOT NULL OR state NOT IN ('not_started', 'off', 'failed'))",
        )
        .bind(machine)
        .try_map(|row| SandboxRecord::from_row(&row))
        .fetch_all(&self.readers)
        .await
        .or_internal("listing sandboxes")
    }

    /// The next few revisions after the one of that number.
    pub async fn revisions_after(&self, sandbox: &Id, number: u64) -> Result<Vec<Revision>> {
        sqlx::query(
            "SELECT * FROM sandbox_history WHERE sandbox_id = $1 AND revision > $2
             ORDER BY revision LIMIT 500",
        )
        .bind(sandbox.as_str())
        .bind(number as i64)
        .try_map(|row| Revision::from_row(&row))
        .fetch_all(&self.readers)
        .await
        .or_internal("reading a sandbox's history")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_write_from_an_earlier_generation_or_another_machine_is_dropped() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(&folder.path().join("sablon.db")).await.unwrap();
        let current = SandboxRecord {
            id: Id::random(),
            owner: store.owner_named("admin").await.unwrap(),
            machine: "here".into(),
            generation: 2,
            latest: Revision::first().followed_by(State::Running.into()),
            files: Files::Volume,
            spec: Spec::default(),
        };
        store.save_sandbox(&current).await.unwrap();

        let latest = current.latest.followed_by(State::Off.into());
        let late = SandboxRecord { generation: 1, latest: latest.clone(), ..current.clone() };
        let foreign = SandboxRecord { machine: "there".into(), latest, ..current.clone() };
        assert!(store.save_sandbox(&late).await.is_err());
        assert!(store.save_sandbox(&foreign).await.is_err());

        assert_eq!(store.sandbox(&current.id).await.unwrap().as_ref(), Some(&current));
        assert_eq!(store.revisions_after(&current.id, 0).await.unwrap(), [current.latest]);
    }
}

//! Sandboxes, and the history of their states.

use sablon_protocol::{Id, OrInternal, Result, api::Purpose};
use sqlx::{Row, SqliteConnection, SqliteTransaction, query, sqlite::SqliteRow};

use crate::{
    Revision, SandboxRecord, Store,
    columns::{Columns, json},
    deliveries::{News, announce},
    quotas::require_disk_quota,
};

impl SandboxRecord {
    pub(crate) fn from_row(row: &SqliteRow) -> sqlx::Result<Self> {
        Ok(Self {
            id: row.word("id")?,
            owner: row.word("owner_id")?,
            machine: row.try_get("machine")?,
            generation: row.try_get("generation")?,
            active_at: row.time("active_at")?,
            latest: row.json("latest")?,
            storage: row.json("storage")?,
            spec: row.json("spec")?,
        })
    }

    /// Inserts or updates the row, unless another machine or a later generation has it.
    pub(crate) async fn write(&self, connection: &mut SqliteConnection) -> sqlx::Result<()> {
        let latest = json(&self.latest);
        let written = query(
            "INSERT INTO sandboxes (id, owner_id, machine, generation, state, needs_owner,
                                    active_at, latest, storage, spec)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
             ON CONFLICT (id) DO UPDATE
             SET generation = $4, state = $5, needs_owner = $6, active_at = $7, latest = $8,
                 storage = $9, spec = $10
             WHERE sandboxes.machine = $3 AND sandboxes.generation <= $4",
        )
        .bind(self.id.as_str())
        .bind(self.owner.as_str())
        .bind(&self.machine)
        .bind(self.generation as i64)
        .bind(self.latest.status.state.to_string())
        .bind(i64::from(self.needs_owner()))
        .bind(self.active_at.as_millisecond())
        .bind(&latest)
        .bind(json(&self.storage))
        .bind(json(&self.spec))
        .execute(&mut *connection)
        .await?;
        if written.rows_affected() == 0 {
            return Err(sqlx::Error::InvalidArgument("a later generation holds the row".into()));
        }
        self.remember(&self.latest, connection).await
    }

    /// Adds a revision to the history and the ledger, once.
    async fn remember(&self, revision: &Revision, to: &mut SqliteConnection) -> sqlx::Result<()> {
        let added = query("INSERT INTO sandbox_history VALUES ($1, $2, $3) ON CONFLICT DO NOTHING")
            .bind(self.id.as_str())
            .bind(revision.number as i64)
            .bind(json(revision))
            .execute(&mut *to)
            .await?;
        if added.rows_affected() == 0 {
            return Ok(());
        }
        self.meter(revision, to).await?;
        announce(&self.id, News::State(revision), to).await
    }
}

impl Store {
    /// One that is not a project's own. The time that it runs is billed to `project`.
    pub async fn add_sandbox(
        &self,
        sandbox: &SandboxRecord,
        project: &Id,
        purpose: Purpose,
    ) -> Result<()> {
        let add = async {
            let mut transaction = self.writer.begin().await?;
            sandbox.write(&mut transaction).await?;
            bill(&sandbox.id, project, purpose, &mut transaction).await?;
            transaction.commit().await
        };
        add.await.or_internal("adding a sandbox")
    }

    /// For a sandbox that was added before its project existed.
    pub async fn bill_to(&self, sandbox: &Id, project: &Id, purpose: Purpose) -> Result<()> {
        let enter =
            async { bill(sandbox, project, purpose, &mut *self.writer.acquire().await?).await };
        enter.await.or_internal("entering a sandbox in the ledger")
    }

    /// `unsaved` are the revisions since the last save that succeeded.
    pub async fn save_sandbox(&self, sandbox: &SandboxRecord, unsaved: &[Revision]) -> Result<()> {
        let save = async { self.begin_saving(sandbox, unsaved).await?.commit().await };
        save.await.or_internal("saving a sandbox")
    }

    /// As [`Self::save_sandbox`], unless its larger disk takes its team past the quota.
    pub async fn save_grown_sandbox(
        &self,
        sandbox: &SandboxRecord,
        unsaved: &[Revision],
    ) -> Result<()> {
        let mut saving =
            self.begin_saving(sandbox, unsaved).await.or_internal("saving a sandbox")?;
        require_disk_quota(&sandbox.owner, &mut saving).await?;
        saving.commit().await.or_internal("saving a sandbox")
    }

    async fn begin_saving(
        &self,
        sandbox: &SandboxRecord,
        unsaved: &[Revision],
    ) -> sqlx::Result<SqliteTransaction<'static>> {
        let mut transaction = self.writer.begin().await?;
        for revision in unsaved {
            sandbox.remember(revision, &mut transaction).await?;
        }
        sandbox.write(&mut transaction).await.map(|()| transaction)
    }

    /// Takes the sandbox's project and history with it, and leaves its ledger.
    pub async fn remove_sandbox(&self, id: &Id) -> Result<()> {
        let remove = query("DELETE FROM sandboxes WHERE id = $1").bind(id.as_str());
        remove.execute(&self.writer).await.or_internal("removing a sandbox")?;
        Ok(())
    }

    pub async fn sandbox(&self, id: &Id) -> Result<Option<SandboxRecord>> {
        query("SELECT * FROM sandboxes WHERE id = $1")
            .bind(id.as_str())
            .try_map(|row| SandboxRecord::from_row(&row))
            .fetch_optional(&self.readers)
            .await
            .or_internal("reading a sandbox")
    }

    /// The machine's sandboxes that have a container, a transition or an idle clock.
    pub async fn sandboxes_needing_owners(&self, machine: &str) -> Result<Vec<SandboxRecord>> {
        query("SELECT * FROM sandboxes WHERE machine = $1 AND needs_owner = 1")
            .bind(machine)
            .try_map(|row| SandboxRecord::from_row(&row))
            .fetch_all(&self.readers)
            .await
            .or_internal("listing sandboxes")
    }

    /// The next few revisions after the one of that number.
    pub async fn revisions_after(&self, sandbox: &Id, number: u64) -> Result<Vec<Revision>> {
        let sql = "SELECT revision FROM sandbox_history WHERE sandbox_id = $1 AND number > $2
                   ORDER BY number LIMIT $3";
        self.revisions(sql, sandbox, number, 500).await
    }

    /// The newest first.
    pub async fn revisions_before(
        &self,
        sandbox: &Id,
        number: u64,
        limit: u32,
    ) -> Result<Vec<Revision>> {
        let sql = "SELECT revision FROM sandbox_history WHERE sandbox_id = $1 AND number < $2
                   ORDER BY number DESC LIMIT $3";
        self.revisions(sql, sandbox, number, limit).await
    }

    async fn revisions(
        &self,
        sql: &'static str,
        sandbox: &Id,
        number: u64,
        limit: u32,
    ) -> Result<Vec<Revision>> {
        query(sql)
            .bind(sandbox.as_str())
            .bind(i64::try_from(number).unwrap_or(i64::MAX))
            .bind(i64::from(limit))
            .try_map(|row: SqliteRow| row.json("revision"))
            .fetch_all(&self.readers)
            .await
            .or_internal("reading a sandbox's history")
    }
}

async fn bill(
    sandbox: &Id,
    project: &Id,
    purpose: Purpose,
    on: &mut SqliteConnection,
) -> sqlx::Result<()> {
    query(
        "INSERT INTO ledger_subjects (sandbox_id, owner_id, project_id, name, labels, purpose)
         SELECT $1, owner_id, project_id, name, labels, $3 FROM ledger_subjects
         WHERE project_id = $2 LIMIT 1",
    )
    .bind(sandbox.as_str())
    .bind(project.as_str())
    .bind(purpose.to_string())
    .execute(on)
    .await
    .map(drop)
}

#[cfg(test)]
mod tests;

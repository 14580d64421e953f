//! Published apps and their releases. What is known of each is stored as JSON.

use sablon_protocol::{Id, OrInternal, Result, Slug};
use serde::{Serialize, de::DeserializeOwned};
use sqlx::{query, sqlite::SqliteRow};

use crate::{
    Store,
    columns::{Columns, json},
};

/// What never changes about an app.
#[derive(Debug, Clone)]
pub struct AppKey {
    pub id: Id,
    pub project: Id,
    pub name: Slug,
    pub subdomain: String,
}

impl Store {
    /// Unless its `/data` takes the team past its quota.
    pub async fn add_app(&self, team: &Id, key: &AppKey, record: &impl Serialize) -> Result<()> {
        let mut transaction = self.writer.begin().await.or_internal("adding an app")?;
        let add = query("INSERT INTO apps VALUES ($1, $2, $3, $4, $5)")
            .bind(key.id.as_str())
            .bind(key.project.as_str())
            .bind(key.name.as_str())
            .bind(&key.subdomain)
            .bind(json(record));
        add.execute(&mut *transaction).await.or_internal("adding an app")?;
        crate::quotas::require_disk_quota(team, &mut transaction).await?;
        transaction.commit().await.or_internal("adding an app")
    }

    pub async fn save_app(&self, key: &AppKey, record: &impl Serialize) -> Result<()> {
        let save = query("UPDATE apps SET record = $2 WHERE id = $1");
        let save = save.bind(key.id.as_str()).bind(json(record));
        save.execute(&self.writer).await.or_internal("saving an app").map(drop)
    }

    pub async fn apps<T: DeserializeOwned + Send + Unpin>(&self) -> Result<Vec<(AppKey, T)>> {
        query("SELECT * FROM apps")
            .try_map(|row: SqliteRow| {
                let key = AppKey {
                    id: row.word("id")?,
                    project: row.word("project_id")?,
                    name: row.word("name")?,
                    subdomain: row.word("subdomain")?,
                };
                Ok((key, row.json("record")?))
            })
            .fetch_all(&self.readers)
            .await
            .or_internal("listing apps")
    }

    /// Takes its releases with it.
    pub async fn remove_app(&self, app: &Id) -> Result<()> {
        let remove = query("DELETE FROM apps WHERE id = $1").bind(app.as_str());
        remove.execute(&self.writer).await.or_internal("removing an app").map(drop)
    }

    pub async fn save_release(&self, app: &Id, number: u32, record: &impl Serialize) -> Result<()> {
        let save = query(
            "INSERT INTO releases VALUES ($1, $2, $3)
             ON CONFLICT (app_id, number) DO UPDATE SET record = $3",
        );
        let save = save.bind(app.as_str()).bind(i64::from(number)).bind(json(record));
        save.execute(&self.writer).await.or_internal("saving a release").map(drop)
    }

    /// The newest first.
    pub async fn releases<T: DeserializeOwned + Send + Unpin>(&self, app: &Id) -> Result<Vec<T>> {
        query("SELECT record FROM releases WHERE app_id = $1 ORDER BY number DESC")
            .bind(app.as_str())
            .try_map(|row: SqliteRow| row.json("record"))
            .fetch_all(&self.readers)
            .await
            .or_internal("listing releases")
    }

    pub async fn remove_release(&self, app: &Id, number: u32) -> Result<()> {
        let remove = query("DELETE FROM releases WHERE app_id = $1 AND number = $2");
        let remove = remove.bind(app.as_str()).bind(i64::from(number));
        remove.execute(&self.writer).await.or_internal("removing a release").map(drop)
    }

    /// Pairs a project's own sandbox with each of its apps' and builds', given one of the two.
    pub async fn own_and_app_sandboxes(&self, either: &Id) -> Result<Vec<(Id, Id)>> {
        query(
            "SELECT projects.sandbox_id AS own, sandboxes.id AS app FROM projects
             JOIN ledger_subjects AS subjects ON project_id = projects.id
             JOIN sandboxes ON sandboxes.id = subjects.sandbox_id
             WHERE purpose IN ('app', 'build') AND $1 IN (projects.sandbox_id, sandboxes.id)
               AND projects.id = (SELECT project_id FROM ledger_subjects WHERE sandbox_id = $1)",
        )
        .bind(either.as_str())
        .try_map(|row: SqliteRow| Ok((row.word("own")?, row.word("app")?)))
        .fetch_all(&self.readers)
        .await
        .or_internal("finding the sandboxes of a project")
    }

    /// Every sandbox that exists for an app or its builds.
    pub async fn sandboxes_of_apps(&self) -> Result<Vec<Id>> {
        query(
            "SELECT id FROM sandboxes JOIN ledger_subjects ON sandbox_id = id
             WHERE purpose IN ('app', 'build')",
        )
        .try_map(|row: SqliteRow| row.word("id"))
        .fetch_all(&self.readers)
        .await
        .or_internal("listing the sandboxes of apps")
    }
}

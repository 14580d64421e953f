//! Named images and snapshots.

use jiff::Timestamp;
use sablon_lifecycle::Spec;
use sablon_protocol::{Id, OrInternal, Result};
use sqlx::{Row, query, sqlite::SqliteRow};

use crate::{
    Store,
    columns::{Columns, json},
};

#[derive(Debug, Clone)]
pub struct TemplateRecord {
    pub id: Id,
    pub name: Option<String>,
    pub project: Option<Id>,
    pub volume: Option<Id>,
    pub spec: Spec,
    pub created_at: Timestamp,
}

impl TemplateRecord {
    fn from_row(row: SqliteRow) -> sqlx::Result<Self> {
        Ok(Self {
            id: row.word("id")?,
            name: row.try_get("name")?,
            project: row.word("project_id")?,
            volume: row.word("volume_id")?,
            spec: row.json("spec")?,
            created_at: row.time("created_at")?,
        })
    }
}

impl Store {
    /// Returns the one of the same name that it replaces, whose id it takes.
    pub async fn put_template(
        &self,
        owner: &Id,
        template: &TemplateRecord,
    ) -> Result<Option<TemplateRecord>> {
        let put = async {
            let mut transaction = self.writer.begin().await?;
            let old = query("DELETE FROM templates WHERE owner_id = $1 AND name = $2 RETURNING *")
                .bind(owner.as_str())
                .bind(&template.name)
                .try_map(TemplateRecord::from_row)
                .fetch_optional(&mut *transaction)
                .await?;
            query(
                "INSERT INTO templates (id, owner_id, name, project_id, volume_id, spec, created_at)
                 VALUES ($1, $2, $3, $4, $5, $6, $7)",
            )
            .bind(old.as_ref().unwrap_or(template).id.as_str())
            .bind(owner.as_str())
            .bind(&template.name)
            .bind(template.project.as_ref().map(Id::as_str))
            .bind(template.volume.as_ref().map(Id::as_str))
            .bind(json(&template.spec))
            .bind(template.created_at.as_millisecond())
            .execute(&mut *transaction)
            .await?;
            Ok::<_, sqlx::Error>((transaction, old))
        };
        let (mut transaction, old) = put.await.or_internal("saving a template")?;
        if template.volume.is_some() {
            crate::quotas::require_disk_quota(owner, &mut transaction).await?;
        }
        transaction.commit().await.map(|()| old).or_internal("saving a template")
    }

    /// The newest first.
    pub async fn templates(&self, owner: &Id) -> Result<Vec<TemplateRecord>> {
        query("SELECT * FROM templates WHERE owner_id = $1 ORDER BY created_at DESC, id DESC")
            .bind(owner.as_str())
            .try_map(TemplateRecord::from_row)
            .fetch_all(&self.readers)
            .await
            .or_internal("listing templates")
    }

    /// An id wins over a name that looks like one.
    pub async fn template(&self, owner: &Id, id_or_name: &str) -> Result<Option<TemplateRecord>> {
        query(
            "SELECT * FROM templates WHERE owner_id = $1 AND (id = $2 OR name = $2)
             ORDER BY id = $2 DESC LIMIT 1",
        )
        .bind(owner.as_str())
        .bind(id_or_name)
        .try_map(TemplateRecord::from_row)
        .fetch_optional(&self.readers)
        .await
        .or_internal("reading a template")
    }

    /// Unless it has been replaced since it was read.
    pub async fn remove_template(&self, template: &TemplateRecord) -> Result<()> {
        let removal = query("DELETE FROM templates WHERE id = $1 AND created_at = $2");
        let removal = removal.bind(template.id.as_str()).bind(template.created_at.as_millisecond());
        removal.execute(&self.writer).await.map(drop).or_internal("removing a template")
    }
}

//! The database as a whole: for backups, figures, and knowing which images are needed.

use std::{collections::BTreeMap, path::Path, time::Duration};

use futures::TryStreamExt;
use sablon_lifecycle::{Retention, Spec};
use sablon_protocol::{
    Id, ImageId, OrInternal, Result,
    api::{Image, State},
};
use sqlx::{
    ConnectOptions, Connection, Row, query,
    sqlite::{SqliteConnectOptions, SqliteRow},
};

use crate::{SandboxRecord, Store, columns::Columns};

/// How many there are, of every owner.
#[derive(Debug, Default)]
pub struct Census {
    pub projects: u64,
    pub apps: u64,
    pub states: Vec<(State, u64)>,
}

impl Store {
    /// Copies every table as it is at one instant, to a file that does not exist. Writers go on.
    /// The original is not migrated, since an earlier version may be serving from it.
    pub async fn copy(original: &Path, copy: &Path) -> sqlx::Result<()> {
        let options = SqliteConnectOptions::new().filename(original).read_only(true);
        let mut original = options.busy_timeout(Duration::from_secs(30)).connect().await?;
        query("VACUUM INTO $1").bind(copy.to_string_lossy()).execute(&mut original).await?;
        original.close().await
    }

    /// Afterwards, the database's one file holds everything.
    pub async fn close(self) -> sqlx::Result<()> {
        self.readers.close().await;
        query("PRAGMA wal_checkpoint(TRUNCATE)").execute(&self.writer).await?;
        self.writer.close().await;
        Ok(())
    }

    /// Of every owner.
    pub async fn all_sandboxes(&self) -> Result<Vec<SandboxRecord>> {
        let all = query("SELECT * FROM sandboxes").try_map(|row| SandboxRecord::from_row(&row));
        all.fetch_all(&self.readers).await.or_internal("listing sandboxes")
    }

    /// The volumes of every owner's snapshots.
    pub async fn volumes_of_templates(&self) -> Result<Vec<Id>> {
        query("SELECT volume_id FROM templates WHERE volume_id IS NOT NULL")
            .try_map(|row: SqliteRow| row.word("volume_id"))
            .fetch_all(&self.readers)
            .await
            .or_internal("listing snapshots")
    }

    /// The platform's, and those that sandboxes and templates keep, each with its source. A release
    /// says itself what it needs, and a throwaway needs nothing for long.
    pub async fn pinned_images(&self) -> Result<BTreeMap<ImageId, String>> {
        let chosen = self.chosen::<Image>().await?;
        let mut images = BTreeMap::from_iter(chosen.map(|image| (image.id, image.source)));
        let mut specs = query("SELECT spec FROM sandboxes UNION ALL SELECT spec FROM templates")
            .try_map(|row: SqliteRow| row.json::<Spec>("spec"))
            .fetch(&self.readers);
        while let Some(spec) = specs.try_next().await.or_internal("listing images")? {
            if spec.fittings.shelf.is_none() && spec.retention != Retention::Discard {
                images.extend(spec.image.map(|image| (image.id, image.source)));
            }
        }
        Ok(images)
    }

    /// Wherever a record names it. An id is a hash, so no other text holds it by chance.
    pub async fn rename_image(&self, old: &ImageId, new: &ImageId) -> Result<()> {
        let rename = async {
            let mut transaction = self.writer.begin().await?;
            for sql in [
                "UPDATE sandboxes SET spec = replace(spec, $1, $2)",
                "UPDATE templates SET spec = replace(spec, $1, $2)",
                "UPDATE releases SET record = replace(record, $1, $2)",
            ] {
                query(sql).bind(old.as_str()).bind(new.as_str()).execute(&mut *transaction).await?;
            }
            transaction.commit().await
        };
        rename.await.or_internal("renaming an image")
    }

    pub async fn census(&self) -> Result<Census> {
        let count = async {
            let totals = "SELECT (SELECT COUNT(*) FROM projects), (SELECT COUNT(*) FROM apps)";
            let totals = query(totals).fetch_one(&self.readers).await?;
            let states = query("SELECT state, COUNT(*) FROM sandboxes GROUP BY state")
                .try_map(|row: SqliteRow| Ok((row.word("state")?, number(&row, 1)?)))
                .fetch_all(&self.readers)
                .await?;
            let (projects, apps) = (number(&totals, 0)?, number(&totals, 1)?);
            Ok::<_, sqlx::Error>(Census { projects, apps, states })
        };
        count.await.or_internal("counting sandboxes")
    }

    /// How many sandboxes have their files in an archive, and the size of those archives.
    pub async fn archive_totals(&self) -> Result<(u64, u64)> {
        query(r#"SELECT storage FROM sandboxes WHERE storage LIKE '%"files":"archive"%'"#)
            .try_map(|row: SqliteRow| row.json::<crate::Storage>("storage"))
            .fetch(&self.readers)
            .try_fold((0, 0), async |(count, bytes), storage| {
                Ok((count + 1, bytes + storage.archive.map_or(0, |archive| archive.zip_bytes)))
            })
            .await
            .or_internal("measuring archives")
    }
}

fn number(row: &SqliteRow, column: usize) -> sqlx::Result<u64> {
    Ok(row.try_get::<i64, _>(column)?.unsigned_abs())
}

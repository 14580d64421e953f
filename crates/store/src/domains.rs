//! Apps' own domains, and the certificates that an authority has issued.

use jiff::Timestamp;
use sablon_protocol::{Id, OrInternal, Result};
use serde::{Serialize, de::DeserializeOwned};
use sqlx::{Row, query, sqlite::SqliteRow};

use crate::{
    Store,
    columns::{Columns, json},
};

#[derive(Debug, Clone)]
pub struct DomainRecord {
    pub name: String,
    /// Of the app that asks for it.
    pub subdomain: String,
    pub is_verified: bool,
    pub asked_at: Timestamp,
}

impl Store {
    /// False if the app has `most` others.
    pub async fn ask_for_domain(&self, app: &Id, name: &str, most: u32) -> Result<bool> {
        let ask = query(
            "INSERT INTO domains SELECT $1, $2, 0, $3
             WHERE (SELECT COUNT(*) FROM domains WHERE app_id = $1 AND name <> $2) < $4
             ON CONFLICT (app_id, name) DO UPDATE SET asked_at = $3",
        );
        let ask = ask.bind(app.as_str()).bind(name).bind(crate::now().as_millisecond());
        let asked = ask.bind(i64::from(most)).execute(&self.writer).await;
        Ok(asked.or_internal("adding a domain")?.rows_affected() > 0)
    }

    /// Any other app that had it loses it.
    pub async fn verify_domain(&self, app: &Id, name: &str) -> Result<()> {
        let verify = async {
            let mut transaction = self.writer.begin().await?;
            for change in [
                "UPDATE domains SET is_verified = 0 WHERE app_id <> $1 AND name = $2",
                "UPDATE domains SET is_verified = 1 WHERE app_id = $1 AND name = $2",
            ] {
                query(change).bind(app.as_str()).bind(name).execute(&mut *transaction).await?;
            }
            transaction.commit().await
        };
        verify.await.or_internal("verifying a domain")
    }

    /// One app's or every app's, in order of name.
    pub async fn domains(&self, app: Option<&Id>) -> Result<Vec<DomainRecord>> {
        query(
            "SELECT domains.*, subdomain FROM domains JOIN apps ON apps.id = app_id
             WHERE $1 IS NULL OR app_id = $1 ORDER BY domains.name",
        )
        .bind(app.map(Id::as_str))
        .try_map(|row: SqliteRow| {
            Ok(DomainRecord {
                name: row.try_get("name")?,
                subdomain: row.try_get("subdomain")?,
                is_verified: row.try_get::<i64, _>("is_verified")? == 1,
                asked_at: row.time("asked_at")?,
            })
        })
        .fetch_all(&self.readers)
        .await
        .or_internal("listing domains")
    }

    /// The subdomain of the app that has proved the name its own.
    pub async fn holder_of_domain(&self, name: &str) -> Result<Option<String>> {
        query(
            "SELECT subdomain FROM domains JOIN apps ON apps.id = app_id
             WHERE domains.name = $1 AND is_verified = 1",
        )
        .bind(name)
        .try_map(|row: SqliteRow| row.try_get("subdomain"))
        .fetch_optional(&self.readers)
        .await
        .or_internal("finding a domain")
    }

    /// Says whether there was one.
    pub async fn remove_domain(&self, app: &Id, name: &str) -> Result<bool> {
        let remove = query("DELETE FROM domains WHERE app_id = $1 AND name = $2");
        let removed = remove.bind(app.as_str()).bind(name).execute(&self.writer).await;
        Ok(removed.or_internal("removing a domain")?.rows_affected() > 0)
    }

    pub async fn save_certificate(
        &self,
        authority: &str,
        name: &str,
        record: &impl Serialize,
    ) -> Result<()> {
        let save = query(
            "INSERT INTO certificates VALUES ($1, $2, $3)
             ON CONFLICT (authority, name) DO UPDATE SET record = $3",
        );
        let save = save.bind(authority).bind(name).bind(json(record));
        save.execute(&self.writer).await.or_internal("saving a certificate").map(drop)
    }

    /// Each with its name.
    pub async fn certificates<T: DeserializeOwned + Send + Unpin>(
        &self,
        authority: &str,
    ) -> Result<Vec<(String, T)>> {
        query("SELECT * FROM certificates WHERE authority = $1")
            .bind(authority)
            .try_map(|row: SqliteRow| Ok((row.try_get("name")?, row.json("record")?)))
            .fetch_all(&self.readers)
            .await
            .or_internal("listing certificates")
    }

    pub async fn remove_certificate(&self, authority: &str, name: &str) -> Result<()> {
        let remove = query("DELETE FROM certificates WHERE authority = $1 AND name = $2");
        let remove = remove.bind(authority).bind(name);
        remove.execute(&self.writer).await.or_internal("removing a certificate").map(drop)
    }
}

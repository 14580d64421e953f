//! Tokens that each open one door.

use sablon_protocol::{
    Id, OrInternal, Result,
    api::{Key, KeyKind},
};
use sqlx::{Row, query, sqlite::SqliteRow};

use crate::{Store, columns::Columns};

impl Store {
    pub async fn add_key(&self, owner: &Id, key: &Key, hash: &str) -> Result<()> {
        query(
            "INSERT INTO api_keys (id, owner_id, name, kind, hash, created_at)
             VALUES ($1, $2, $3, $4, $5, $6)",
        )
        .bind(key.id.as_str())
        .bind(owner.as_str())
        .bind(&key.name)
        .bind(key.kind.to_string())
        .bind(hash)
        .bind(key.created_at.as_millisecond())
        .execute(&self.writer)
        .await
        .map(drop)
        .or_internal("adding a key")
    }

    pub async fn keys(&self, owner: &Id) -> Result<Vec<Key>> {
        query("SELECT * FROM api_keys WHERE owner_id = $1 ORDER BY created_at, id")
            .bind(owner.as_str())
            .try_map(|row: SqliteRow| {
                Ok(Key {
                    id: row.word("id")?,
                    name: row.try_get("name")?,
                    kind: row.word("kind")?,
                    created_at: row.time("created_at")?,
                    token: None,
                })
            })
            .fetch_all(&self.readers)
            .await
            .or_internal("listing keys")
    }

    pub async fn owner_of_key(&self, kind: KeyKind, hash: &str) -> Result<Option<Id>> {
        query("SELECT owner_id FROM api_keys WHERE hash = $1 AND kind = $2")
            .bind(hash)
            .bind(kind.to_string())
            .try_map(|row: SqliteRow| row.word("owner_id"))
            .fetch_optional(&self.readers)
            .await
            .or_internal("checking a key")
    }

    /// Says whether there was one.
    pub async fn remove_key(&self, owner: &Id, id: &Id) -> Result<bool> {
        let removal = query("DELETE FROM api_keys WHERE owner_id = $1 AND id = $2");
        let removed = removal.bind(owner.as_str()).bind(id.as_str()).execute(&self.writer).await;
        Ok(removed.or_internal("removing a key")?.rows_affected() > 0)
    }
}

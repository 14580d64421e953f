//! Owners, and the secrets that stand for them.

use jiff::Timestamp;
use sablon_protocol::{Id, OrInternal, Result};
use sqlx::{query, sqlite::SqliteRow};

use crate::{Store, columns::Columns};

#[derive(Debug, Clone, Copy)]
pub enum CredentialKind {
    SignInLink,
    Session,
}

impl CredentialKind {
    fn as_str(self) -> &'static str {
        match self {
            Self::SignInLink => "sign_in_link",
            Self::Session => "session",
        }
    }
}

impl Store {
    /// The id of the owner of that name, who is made if need be.
    pub async fn owner_named(&self, name: &str) -> Result<Id> {
        query(
            "INSERT INTO owners (id, name) VALUES ($1, $2)
             ON CONFLICT (name) DO UPDATE SET name = excluded.name RETURNING id",
        )
        .bind(Id::random().as_str())
        .bind(name)
        .try_map(|row: SqliteRow| row.word("id"))
        .fetch_one(&self.writer)
        .await
        .or_internal("finding an owner")
    }

    pub async fn add_credential(
        &self,
        kind: CredentialKind,
        hash: &str,
        owner: &Id,
        expires_at: Timestamp,
    ) -> Result<()> {
        query("DELETE FROM credentials WHERE expires_at <= $1")
            .bind(Timestamp::now().as_millisecond())
            .execute(&self.writer)
            .await
            .or_internal("removing expired credentials")?;
        query("INSERT INTO credentials (hash, kind, owner_id, expires_at) VALUES ($1, $2, $3, $4)")
            .bind(hash)
            .bind(kind.as_str())
            .bind(owner.as_str())
            .bind(expires_at.as_millisecond())
            .execute(&self.writer)
            .await
            .or_internal("adding a credential")?;
        Ok(())
    }

    pub async fn remove_credential(&self, hash: &str) -> Result<()> {
        let removal = query("DELETE FROM credentials WHERE hash = $1").bind(hash);
        removal.execute(&self.writer).await.map(drop).or_internal("removing a credential")
    }

    /// Whose credential this is, if it is still good. A sign-in link is used up by asking.
    pub async fn use_credential(&self, kind: CredentialKind, hash: &str) -> Result<Option<Id>> {
        let (sql, pool) = match kind {
            CredentialKind::SignInLink => (
                "DELETE FROM credentials WHERE hash = $1 AND kind = $2 AND expires_at > $3
                 RETURNING owner_id",
                &self.writer,
            ),
            CredentialKind::Session => (
                "SELECT owner_id FROM credentials WHERE hash = $1 AND kind = $2 AND expires_at > $3",
                &self.readers,
            ),
        };
        query(sql)
            .bind(hash)
            .bind(kind.as_str())
            .bind(Timestamp::now().as_millisecond())
            .try_map(|row: SqliteRow| row.word("owner_id"))
            .fetch_optional(pool)
            .await
            .or_internal("checking a credential")
    }
}

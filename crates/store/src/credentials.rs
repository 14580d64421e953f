//! The secrets that stand for a user: sign-in links, sessions and tokens.

use jiff::Timestamp;
use sablon_protocol::{
    Id, OrInternal, Result,
    api::{Key, KeyKind, Role},
};
use sqlx::{Row, query, sqlite::SqliteRow};

use crate::{Store, columns::Columns};

const SIGN_IN_LINK: &str = "sign_in_link";
const SESSION: &str = "session";

#[derive(Debug, Clone, PartialEq)]
pub struct Credential {
    pub id: Id,
    pub user: Id,
    pub created_at: Timestamp,
    pub expires_at: Option<Timestamp>,
    pub kind: CredentialKind,
}

#[derive(Debug, Clone, PartialEq)]
pub enum CredentialKind {
    SignInLink,
    Session,
    Token(Grant),
}

/// What a token is good for.
#[derive(Debug, Clone, PartialEq)]
pub struct Grant {
    pub name: String,
    pub door: KeyKind,
    pub team: Id,
    pub role: Role,
    pub project: Option<Id>,
    /// The token that made it, and takes it along when it goes.
    pub parent: Option<Id>,
}

impl Credential {
    fn from_row(row: &SqliteRow) -> sqlx::Result<Self> {
        let kind = match row.try_get("kind")? {
            SIGN_IN_LINK => CredentialKind::SignInLink,
            SESSION => CredentialKind::Session,
            _ => CredentialKind::Token(Grant {
                name: row.try_get("name")?,
                door: row.word("kind")?,
                team: row.word("team_id")?,
                role: row.word("role")?,
                project: row.word("project_id")?,
                parent: row.word("parent_id")?,
            }),
        };
        Ok(Self {
            id: row.word("id")?,
            user: row.word("user_id")?,
            created_at: row.time("created_at")?,
            expires_at: row.time_if_any("expires_at")?,
            kind,
        })
    }

    pub fn grant(&self) -> Option<&Grant> {
        match &self.kind {
            CredentialKind::Token(grant) => Some(grant),
            _ => None,
        }
    }

    /// If it is a token.
    pub fn as_key(&self, made_by: String) -> Option<Key> {
        let Grant { name, door: kind, role, project, .. } = self.grant()?.clone();
        let Self { id, created_at, expires_at, .. } = self.clone();
        Some(Key { id, name, kind, role, project, made_by, created_at, expires_at, token: None })
    }
}

impl Store {
    pub async fn add_credential(&self, credential: &Credential, hash: &str) -> Result<()> {
        let grant = credential.grant();
        let kind = match &credential.kind {
            CredentialKind::SignInLink => SIGN_IN_LINK.into(),
            CredentialKind::Session => SESSION.into(),
            CredentialKind::Token(grant) => grant.door.to_string(),
        };
        let add = async {
            let mut transaction = self.writer.begin().await?;
            let expired = query("DELETE FROM secrets WHERE expires_at <= $1");
            expired.bind(crate::now().as_millisecond()).execute(&mut *transaction).await?;
            query(
                "INSERT INTO secrets (id, hash, kind, user_id, created_at, expires_at, name,
                                      team_id, role, project_id, parent_id)
                 VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)",
            )
            .bind(credential.id.as_str())
            .bind(hash)
            .bind(kind)
            .bind(credential.user.as_str())
            .bind(credential.created_at.as_millisecond())
            .bind(credential.expires_at.map(Timestamp::as_millisecond))
            .bind(grant.map(|it| &it.name))
            .bind(grant.map(|it| it.team.as_str()))
            .bind(grant.map(|it| it.role.to_string()))
            .bind(grant.and_then(|it| it.project.as_ref()).map(Id::as_str))
            .bind(grant.and_then(|it| it.parent.as_ref()).map(Id::as_str))
            .execute(&mut *transaction)
            .await?;
            transaction.commit().await
        };
        add.await.or_internal("adding a credential")
    }

    /// By its secret's hash, if it has not expired.
    pub async fn credential_hashed(&self, hash: &str) -> Result<Option<Credential>> {
        let sql =
            "SELECT * FROM secrets WHERE hash = $1 AND (expires_at IS NULL OR expires_at > $2)";
        self.one_credential(sql, hash).await
    }

    /// If it has not expired.
    pub async fn credential(&self, id: &Id) -> Result<Option<Credential>> {
        let sql = "SELECT * FROM secrets WHERE id = $1 AND (expires_at IS NULL OR expires_at > $2)";
        self.one_credential(sql, id.as_str()).await
    }

    /// Says whether there was one.
    pub async fn remove_credential(&self, id: &Id) -> Result<bool> {
        let removal = query("DELETE FROM secrets WHERE id = $1").bind(id.as_str());
        let removed = removal.execute(&self.writer).await.or_internal("removing a credential")?;
        Ok(removed.rows_affected() > 0)
    }

    /// Ends a user's sessions and sign-in links.
    pub async fn sign_out_everywhere(&self, user: &Id, except: Option<&Id>) -> Result<()> {
        query("DELETE FROM secrets WHERE user_id = $1 AND team_id IS NULL AND id <> $2")
            .bind(user.as_str())
            .bind(except.map_or("", Id::as_str))
            .execute(&self.writer)
            .await
            .map(drop)
            .or_internal("ending sessions")
    }

    /// A team's tokens that are in force, the oldest first: all, or one user's.
    pub async fn keys(&self, team: &Id, made_by: Option<&Id>) -> Result<Vec<Key>> {
        let keys = query(
            "SELECT s.*, u.name AS made_by FROM secrets s JOIN users u ON u.id = s.user_id
             WHERE s.team_id = $1 AND ($2 IS NULL OR s.user_id = $2)
               AND (s.expires_at IS NULL OR s.expires_at > $3)
             ORDER BY s.created_at, s.id",
        )
        .bind(team.as_str())
        .bind(made_by.map(Id::as_str))
        .bind(crate::now().as_millisecond())
        .try_map(|row: SqliteRow| Ok(Credential::from_row(&row)?.as_key(row.try_get("made_by")?)))
        .fetch_all(&self.readers);
        Ok(keys.await.or_internal("listing tokens")?.into_iter().flatten().collect())
    }

    pub async fn count_keys(&self, team: &Id) -> Result<u64> {
        sqlx::query_scalar(
            "SELECT COUNT(*) FROM secrets
             WHERE team_id = $1 AND (expires_at IS NULL OR expires_at > $2)",
        )
        .bind(team.as_str())
        .bind(crate::now().as_millisecond())
        .fetch_one(&self.readers)
        .await
        .map(i64::unsigned_abs)
        .or_internal("counting tokens")
    }

    async fn one_credential(&self, sql: &'static str, key: &str) -> Result<Option<Credential>> {
        query(sql)
            .bind(key)
            .bind(crate::now().as_millisecond())
            .try_map(|row: SqliteRow| Credential::from_row(&row))
            .fetch_optional(&self.readers)
            .await
            .or_internal("checking a credential")
    }
}

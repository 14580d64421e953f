//! People.

use jiff::Timestamp;
use sablon_protocol::{Code, Id, OrInternal, Result, api::User};
use sqlx::{Row, SqliteConnection, query, sqlite::SqliteRow};

use crate::{Store, columns::Columns, unless_taken};

#[derive(Debug, Clone)]
pub struct UserRecord {
    pub id: Id,
    pub name: String,
    pub email: Option<String>,
    pub invited_by: Option<String>,
    pub password_hash: Option<String>,
    pub oidc_subject: Option<String>,
    pub is_operator: bool,
    pub created_at: Timestamp,
}

/// What is absent stays as it is.
#[derive(Default)]
pub struct UserEdit<'a> {
    pub name: Option<&'a str>,
    pub email: Option<&'a str>,
    pub password_hash: Option<&'a str>,
    pub oidc_subject: Option<&'a str>,
    pub is_operator: Option<bool>,
}

pub enum UserKey<'a> {
    Id(&'a Id),
    Email(&'a str),
    OidcSubject(&'a str),
}

impl UserRecord {
    pub fn new(name: String, email: String) -> Self {
        Self {
            id: Id::random(),
            name,
            email: Some(email),
            invited_by: None,
            password_hash: None,
            oidc_subject: None,
            is_operator: false,
            created_at: crate::now(),
        }
    }

    pub fn describe(&self) -> User {
        User {
            id: self.id.clone(),
            name: self.name.clone(),
            email: self.email.clone(),
            invited_by: self.invited_by.clone(),
            operator: self.is_operator,
            has_password: self.password_hash.is_some(),
            has_oidc: self.oidc_subject.is_some(),
            created_at: self.created_at,
        }
    }

    pub(crate) fn from_row(row: &SqliteRow) -> sqlx::Result<Self> {
        Ok(Self {
            id: row.word("id")?,
            name: row.try_get("name")?,
            email: row.try_get("email")?,
            invited_by: row.try_get("invited_by")?,
            password_hash: row.try_get("password_hash")?,
            oidc_subject: row.try_get("oidc_subject")?,
            is_operator: row.flag("is_operator")?,
            created_at: row.time("created_at")?,
        })
    }

    pub(crate) async fn insert(
        &self,
        inviter: &str,
        connection: &mut SqliteConnection,
    ) -> sqlx::Result<()> {
        query(
            "INSERT INTO users (id, name, email, password_hash, oidc_subject, is_operator,
                                is_admin, created_at, invited_by)
             VALUES ($1, $2, $3, $4, $5, $6, 0, $7,
                     (SELECT COALESCE(email, name) FROM users WHERE id = $8))",
        )
        .bind(self.id.as_str())
        .bind(&self.name)
        .bind(&self.email)
        .bind(&self.password_hash)
        .bind(&self.oidc_subject)
        .bind(i64::from(self.is_operator))
        .bind(self.created_at.as_millisecond())
        .bind(inviter)
        .execute(connection)
        .await
        .map(drop)
    }
}

impl Store {
    /// The id of the administrator and of their team, who are made at first start.
    pub async fn admin(&self) -> Result<Id> {
        let find_or_make = async {
            let mut transaction = self.writer.begin().await?;
            let known = query("SELECT id FROM users WHERE is_admin = 1");
            if let Some(row) = known.fetch_optional(&mut *transaction).await? {
                return row.word("id");
            }
            let (id, now) = (Id::random(), crate::now().as_millisecond());
            let team = query("INSERT INTO teams (id, name) VALUES ($1, 'admin')");
            team.bind(id.as_str()).execute(&mut *transaction).await?;
            for sql in [
                "INSERT INTO users (id, name, is_operator, is_admin, created_at)
                 VALUES ($1, 'admin', 1, 1, $2)",
                "INSERT INTO members VALUES ($1, $1, 'owner', $2)",
            ] {
                query(sql).bind(id.as_str()).bind(now).execute(&mut *transaction).await?;
            }
            transaction.commit().await.map(|()| id)
        };
        find_or_make.await.or_internal("finding the administrator")
    }

    pub async fn user(&self, by: UserKey<'_>) -> Result<Option<UserRecord>> {
        let (sql, key) = match by {
            UserKey::Id(id) => ("SELECT * FROM users WHERE id = $1", id.as_str()),
            UserKey::Email(email) => ("SELECT * FROM users WHERE email = $1", email),
            UserKey::OidcSubject(it) => ("SELECT * FROM users WHERE oidc_subject = $1", it),
        };
        let user = query(sql).bind(key).try_map(|row: SqliteRow| UserRecord::from_row(&row));
        user.fetch_optional(&self.readers).await.or_internal("reading a user")
    }

    /// In order of email address. The administrator may have none, and then comes first.
    pub async fn users(&self, after: Option<&str>, limit: u32) -> Result<Vec<UserRecord>> {
        query(
            "SELECT * FROM users WHERE $1 IS NULL OR email > $1
             ORDER BY COALESCE(email, '') LIMIT $2",
        )
        .bind(after)
        .bind(i64::from(limit))
        .try_map(|row: SqliteRow| UserRecord::from_row(&row))
        .fetch_all(&self.readers)
        .await
        .or_internal("listing users")
    }

    pub async fn edit_user(&self, id: &Id, edit: UserEdit<'_>) -> Result<()> {
        let update = query(
            "UPDATE users
             SET name = COALESCE($2, name), email = COALESCE($3, email),
                 password_hash = COALESCE($4, password_hash),
                 oidc_subject = COALESCE($5, oidc_subject), is_operator = COALESCE($6, is_operator)
             WHERE id = $1",
        )
        .bind(id.as_str())
        .bind(edit.name)
        .bind(edit.email)
        .bind(edit.password_hash)
        .bind(edit.oidc_subject)
        .bind(edit.is_operator.map(i64::from));
        unless_taken(update.execute(&self.writer).await.map(drop), account_exists)
    }

    /// Takes away every way of signing in, and every session, token and invitation of theirs.
    pub async fn lock_out(&self, user: &Id) -> Result<()> {
        let statements = [
            "UPDATE users SET password_hash = NULL, oidc_subject = NULL WHERE id = $1",
            "DELETE FROM secrets WHERE user_id = $1",
            "DELETE FROM invitations WHERE inviter_id = $1",
        ];
        self.write_all(&statements, user).await.or_internal("locking a user out")
    }

    /// For someone who is an operator no longer: their invitations to teams that they do not own.
    pub async fn withdraw_operators_invitations(&self, user: &Id) -> Result<()> {
        let removal = "DELETE FROM invitations WHERE inviter_id = $1 AND team_id NOT IN
                       (SELECT team_id FROM members WHERE user_id = $1 AND role = 'owner')";
        self.write_all(&[removal], user).await.or_internal("withdrawing invitations")
    }

    pub async fn remove_user(&self, id: &Id) -> Result<()> {
        self.write_all(&["DELETE FROM users WHERE id = $1"], id)
            .await
            .or_internal("removing a user")
    }
}

pub fn account_exists() -> sablon_protocol::Error {
    Code::AlreadyExists.because("An account has this address or identity already. Sign in to it.")
}

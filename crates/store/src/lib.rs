//! SQL and migrations. Queries keep to what SQLite and PostgreSQL share.

mod apps;
mod audit;
mod columns;
mod copies;
mod credentials;
mod deliveries;
mod domains;
mod invitations;
mod ledger;
mod members;
mod platform;
mod projects;
mod quotas;
mod records;
mod remotes;
mod sandboxes;
mod shares;
mod teams;
mod templates;
mod tokens;
mod turns;
mod users;
mod versions;
mod webhooks;
mod whole;

use std::path::Path;

use sablon_protocol::{Error, Id, OrInternal, Result};
use sqlx::{
    SqlSafeStr, SqlitePool,
    migrate::{Migration, MigrationType, Migrator},
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous},
};

pub use apps::AppKey;
pub use credentials::{Credential, CredentialKind, Grant};
pub use deliveries::DueDelivery;
pub use domains::DomainRecord;
pub use invitations::Invited;
pub use ledger::{Interval, Subject};
pub use platform::Choice;
pub use projects::{Idempotency, ProjectQuery, ProjectRecord, name_taken, no_project};
pub use quotas::this_month;
pub use records::{Revision, SandboxRecord, Storage};
pub use remotes::{GitAccess, RemoteRecord};
pub use shares::ShareRecord;
pub use teams::TeamRecord;
pub use templates::TemplateRecord;
pub use turns::Picture;
pub use users::{UserEdit, UserKey, UserRecord, account_exists};
pub use whole::Census;

/// Append only: a released migration is checked against its hash.
const MIGRATIONS: &[(&str, &str)] = &[
    ("first", include_str!("../migrations/1_first.sql")),
    ("purposes", include_str!("../migrations/2_purposes.sql")),
    ("versions", include_str!("../migrations/3_versions.sql")),
    ("remotes", include_str!("../migrations/4_remotes.sql")),
    ("apps", include_str!("../migrations/5_apps.sql")),
    ("conversations", include_str!("../migrations/6_conversations.sql")),
    ("jobs", include_str!("../migrations/7_jobs.sql")),
    ("templates", include_str!("../migrations/8_templates.sql")),
    ("keys", include_str!("../migrations/9_keys.sql")),
    ("domains", include_str!("../migrations/10_domains.sql")),
    ("accounts", include_str!("../migrations/11_accounts.sql")),
];

#[derive(Clone)]
pub struct Store {
    readers: SqlitePool,
    /// One connection, so that writers queue here and never in SQLite's sleeping retry loop.
    writer: SqlitePool,
}

impl Store {
    /// Opens the database, making it or bringing it up to date as needed.
    pub async fn open(file: &Path) -> sqlx::Result<Self> {
        let options = SqliteConnectOptions::new()
            .filename(file)
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full)
            // A removed project's variables must not linger in free pages.
            .pragma("secure_delete", "on");
        let pool = |size| {
            SqlitePoolOptions::new()
                .min_connections(1)
                .max_connections(size)
                .max_lifetime(None)
                .test_before_acquire(false)
                .connect_with(options.clone())
        };
        let writer = pool(1).await?;
        migrator().run(&writer).await?;
        Ok(Self { readers: pool(4).await?, writer })
    }

    /// Statements that each take that id, in one transaction.
    async fn write_all(&self, statements: &[&'static str], id: &Id) -> sqlx::Result<()> {
        let mut transaction = self.writer.begin().await?;
        for sql in statements {
            sqlx::query(*sql).bind(id.as_str()).execute(&mut *transaction).await?;
        }
        transaction.commit().await
    }
}

/// Tells a write that a unique column refused from one that failed.
fn unless_taken<T>(outcome: sqlx::Result<T>, taken: impl FnOnce() -> Error) -> Result<T> {
    match outcome {
        Err(sqlx::Error::Database(error)) if error.is_unique_violation() => Err(taken()),
        other => other.or_internal("writing to the database"),
    }
}

fn migrator() -> Migrator {
    let migrations = MIGRATIONS.iter().zip(1..).map(|(&(name, sql), version)| {
        Migration::new(version, name.into(), MigrationType::Simple, sql.into_sql_str(), false)
    });
    Migrator::with_migrations(migrations.collect())
}

/// The present time, to the precision that columns keep, so that it reads back the same.
pub fn now() -> jiff::Timestamp {
    jiff::Timestamp::now().round(jiff::Unit::Millisecond).expect("the present is in range")
}

/// Milliseconds on the machine's monotonic clock. Setting the time does not move it, and every
/// process reads the same one until a reboot.
fn tick() -> i64 {
    let now = rustix::time::clock_gettime(rustix::time::ClockId::Monotonic);
    now.tv_sec * 1000 + now.tv_nsec / 1_000_000
}

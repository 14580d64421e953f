//! The ledger of time spent running. It changes in the same transaction as the state.

use std::ops::Range;

use futures::{Stream, StreamExt};
use jiff::Timestamp;
use sablon_protocol::{
    Id, OrInternal, Result,
    api::{Labels, Purpose, State, Stay},
};
use sqlx::{Row, SqliteConnection, query, sqlite::SqliteRow};

use crate::{
    Revision, SandboxRecord, Store,
    columns::Columns,
    deliveries::{News, announce},
};

/// One stay in `running`. One that goes on is measured up to now.
#[derive(Debug, Clone, Copy)]
pub struct Interval {
    pub started_at: Timestamp,
    pub millis: u64,
    pub millicpus: u64,
    pub memory_mb: u64,
}

/// A project as the ledger knows it.
#[derive(Debug, Clone)]
pub struct Subject {
    pub sandbox: Id,
    pub project: Id,
    pub name: String,
    pub labels: Labels,
    pub purpose: Purpose,
}

impl SandboxRecord {
    pub(crate) async fn meter(
        &self,
        revision: &Revision,
        to: &mut SqliteConnection,
    ) -> sqlx::Result<()> {
        if revision.status.state != State::Running {
            return end_interval(&self.id, Some(revision.tick), to).await;
        }
        let limits = revision.size;
        query(
            "INSERT INTO intervals (sandbox_id, started_tick, revision, started_at, duration,
                                    is_open, millicpus, memory_mb, disk_mb)
             VALUES ($1, $2, $3, $4, 0, 1, $5, $6, $7)
             ON CONFLICT (sandbox_id) WHERE is_open = 1
             DO UPDATE SET duration = $2 - intervals.started_tick",
        )
        .bind(self.id.as_str())
        .bind(revision.tick)
        .bind(revision.number as i64)
        .bind(revision.at.as_millisecond())
        .bind((limits.cpus * 1000.0).round() as i64)
        .bind(i64::from(limits.memory_mb))
        .bind(i64::from(limits.disk_mb))
        .execute(to)
        .await
        .map(drop)
    }
}

/// At that tick, or else at the last heartbeat.
async fn end_interval(
    sandbox: &Id,
    tick: Option<i64>,
    on: &mut SqliteConnection,
) -> sqlx::Result<()> {
    let end = query(
        "UPDATE intervals SET is_open = 0, duration = COALESCE($2 - started_tick, duration)
         WHERE sandbox_id = $1 AND is_open = 1 RETURNING *",
    );
    let Some(ended) = end.bind(sandbox.as_str()).bind(tick).fetch_optional(&mut *on).await? else {
        return Ok(());
    };
    let count = |column| ended.try_get(column).map(|count: i64| count.max(0).unsigned_abs());
    let stay = Stay {
        started_at: ended.time("started_at")?,
        running_ms: count("duration")?,
        cpus: count("millicpus")? as f64 / 1000.0,
        memory_mb: count("memory_mb")? as u32,
    };
    announce(sandbox, News::Usage(count("revision")?, stay), on).await
}

impl Store {
    /// Records that whatever runs has run until now, and these sandboxes' latest activity.
    pub async fn heartbeat(&self, machine: &str, activity: &[(Id, Timestamp)]) -> Result<()> {
        let beat = async {
            let mut transaction = self.writer.begin().await?;
            query(
                "UPDATE intervals SET duration = $2 - started_tick WHERE is_open = 1
                 AND (SELECT machine FROM sandboxes WHERE id = sandbox_id) = $1",
            )
            .bind(machine)
            .bind(crate::tick())
            .execute(&mut *transaction)
            .await?;
            for (sandbox, at) in activity {
                let update = query("UPDATE sandboxes SET active_at = $2 WHERE id = $1");
                let update = update.bind(sandbox.as_str()).bind(at.as_millisecond());
                update.execute(&mut *transaction).await?;
            }
            transaction.commit().await
        };
        beat.await.or_internal("recording a heartbeat")
    }

    /// For a container that ended unseen: it is billed up to the last heartbeat.
    pub async fn end_interval_unseen(&self, sandbox: &Id) -> Result<()> {
        let end = async {
            let mut transaction = self.writer.begin().await?;
            end_interval(sandbox, None, &mut transaction).await?;
            transaction.commit().await
        };
        end.await.or_internal("ending an interval")
    }

    /// Every project that the owner has had, or only one.
    pub async fn subjects(&self, owner: &Id, only: Option<&Id>) -> Result<Vec<Subject>> {
        query(
            "SELECT * FROM ledger_subjects WHERE owner_id = $1 AND ($2 IS NULL OR project_id = $2)",
        )
        .bind(owner.as_str())
        .bind(only.map(Id::as_str))
        .try_map(|row: SqliteRow| {
            Ok(Subject {
                sandbox: row.word("sandbox_id")?,
                project: row.word("project_id")?,
                name: row.try_get("name")?,
                labels: row.json("labels")?,
                purpose: row.word("purpose")?,
            })
        })
        .fetch_all(&self.readers)
        .await
        .or_internal("listing the ledger's projects")
    }

    /// Those that overlap the period, in order.
    pub fn intervals(
        &self,
        sandbox: &Id,
        period: Range<Timestamp>,
    ) -> impl Stream<Item = Result<Interval>> + Unpin {
        query(
            "SELECT started_at, CASE is_open WHEN 1 THEN $2 - started_tick ELSE duration END,
                    millicpus, memory_mb
             FROM intervals
             WHERE sandbox_id = $1 AND (is_open = 1 OR started_at + duration >= $3)
               AND started_at < $4
             ORDER BY revision",
        )
        .bind(sandbox.to_string())
        .bind(crate::tick())
        .bind(period.start.as_millisecond())
        .bind(period.end.as_millisecond())
        .try_map(|row: SqliteRow| {
            Ok(Interval {
                started_at: row.time("started_at")?,
                millis: row.try_get::<i64, _>(1)?.max(0).unsigned_abs(),
                millicpus: row.try_get(2)?,
                memory_mb: row.try_get(3)?,
            })
        })
        .fetch(&self.readers)
        .map(|interval| interval.or_internal("reading the ledger"))
    }
}

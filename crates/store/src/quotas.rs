//! What counts against a team's quota.

use std::time::Duration;

use jiff::{Timestamp, tz::TimeZone};
use sablon_lifecycle::Spec;
use sablon_protocol::{Code, Id, OrInternal, Result, api::TeamQuota, machine::Limits};
use sqlx::{SqliteConnection, query, query_scalar, sqlite::SqliteRow};

use crate::{Store, columns::Columns};

/// When it began, in UTC.
pub fn this_month() -> Timestamp {
    let first = TimeZone::UTC.to_datetime(Timestamp::now()).date().first_of_month();
    TimeZone::UTC.to_timestamp(first.into()).expect("the present is in range")
}

impl Store {
    /// Of the teams that have any.
    pub async fn quotas(&self) -> Result<Vec<(Id, TeamQuota)>> {
        query("SELECT id, quota FROM teams WHERE is_removed = 0")
            .try_map(|row: SqliteRow| Ok((row.word("id")?, row.json("quota")?)))
            .fetch_all(&self.readers)
            .await
            .map(|all| all.into_iter().filter(|(_, it)| *it != TeamQuota::default()).collect())
            .or_internal("reading quotas")
    }

    pub async fn quota(&self, team: &Id) -> Result<TeamQuota> {
        quota(team, &mut *self.readers.acquire().await.or_internal("reading a quota")?).await
    }

    pub async fn disk_mb_of(&self, team: &Id) -> Result<u64> {
        let sum = async { disk_mb(team, &mut *self.readers.acquire().await?).await };
        sum.await.or_internal("adding up a team's disks")
    }

    /// Comes before files are copied to a disk that may then be refused. It reserves nothing.
    pub async fn require_room_for_disk(&self, team: &Id, disk_mb: u32) -> Result<()> {
        let mut connection = self.readers.acquire().await.or_internal("reading a quota")?;
        require_room(team, disk_mb, &mut connection).await
    }

    /// As of the last heartbeat, with the time of setups.
    pub async fn running_ms_this_month(&self, team: &Id) -> Result<u64> {
        let sql = "SELECT CAST(COALESCE(SUM(duration), 0) AS BIGINT) FROM (
            SELECT CASE WHEN i.started_at < $2 THEN i.started_at + i.duration - $2
                        ELSE i.duration END AS duration
            FROM ledger_subjects s JOIN intervals i ON i.sandbox_id = s.sandbox_id
            WHERE s.owner_id = $1 AND i.started_at + i.duration > $2
            UNION ALL SELECT duration FROM setup_time WHERE team_id = $1 AND month = $2) AS spent";
        self.sum_this_month(sql, team).await
    }

    pub async fn count_setup_time(&self, team: &Id, time: Duration) -> Result<()> {
        query(
            "INSERT INTO setup_time VALUES ($1, $2, $3)
             ON CONFLICT (team_id, month) DO UPDATE SET duration = setup_time.duration + $3",
        )
        .bind(team.as_str())
        .bind(this_month().as_millisecond())
        .bind(time.as_millis() as i64)
        .execute(&self.writer)
        .await
        .map(drop)
        .or_internal("counting a setup's time")
    }

    /// Cached ones apart.
    pub async fn tokens_this_month(&self, team: &Id) -> Result<u64> {
        let sql = "SELECT CAST(COALESCE(SUM(t.input - t.cached + t.output), 0) AS BIGINT)
                   FROM ledger_subjects s JOIN tokens t ON t.sandbox_id = s.sandbox_id
                   WHERE s.owner_id = $1 AND t.spent_at >= $2";
        self.sum_this_month(sql, team).await
    }

    pub async fn require_tokens_left(&self, team: &Id) -> Result<()> {
        match self.quota(team).await?.monthly_tokens {
            Some(allowed) if self.tokens_this_month(team).await? >= allowed => {
                Err(Code::QuotaExceeded.because(
                    "The team has used this month's tokens. Ask the server's operator for more.",
                ))
            }
            _ => Ok(()),
        }
    }

    async fn sum_this_month(&self, sql: &'static str, team: &Id) -> Result<u64> {
        let sum = query_scalar(sql).bind(team.as_str()).bind(this_month().as_millisecond());
        let sum: i64 =
            sum.fetch_one(&self.readers).await.or_internal("adding up a team's month")?;
        Ok(sum.max(0).unsigned_abs())
    }
}

/// For a transaction that has given a team more disk, and is dropped if this refuses.
pub(crate) async fn require_disk_quota(team: &Id, on: &mut SqliteConnection) -> Result<()> {
    require_room(team, 0, on).await
}

async fn require_room(team: &Id, more_mb: u32, on: &mut SqliteConnection) -> Result<()> {
    let Some(allowed) = quota(team, on).await?.disk_mb else { return Ok(()) };
    let used = disk_mb(team, on).await.or_internal("adding up a team's disks")?;
    let wanted = used + u64::from(more_mb);
    (wanted <= allowed.into()).then_some(()).ok_or_else(|| {
        Code::QuotaExceeded.because(format!(
            "The team's disks would come to {wanted} MB, and its quota is {allowed} MB. Choose a \
             smaller disk, or remove a project, a snapshot or an app."
        ))
    })
}

async fn quota(team: &Id, on: &mut SqliteConnection) -> Result<TeamQuota> {
    let quota =
        query("SELECT quota FROM teams WHERE id = $1 AND is_removed = 0").bind(team.as_str());
    let quota = quota.try_map(|row: SqliteRow| row.json("quota")).fetch_optional(on).await;
    let removed = || Code::NotFound.because("The team has been removed.");
    quota.or_internal("reading a quota")?.ok_or_else(removed)
}

async fn disk_mb(team: &Id, on: &mut SqliteConnection) -> sqlx::Result<u64> {
    let specs: Vec<Option<Spec>> = query(
        "SELECT s.spec FROM projects p JOIN sandboxes s ON s.id = p.sandbox_id WHERE p.owner_id = $1
         UNION ALL SELECT spec FROM templates WHERE owner_id = $1 AND volume_id IS NOT NULL
         UNION ALL SELECT NULL FROM apps a JOIN projects p ON p.id = a.project_id
         WHERE p.owner_id = $1",
    )
    .bind(team.as_str())
    .try_map(|row: SqliteRow| row.json("spec"))
    .fetch_all(on)
    .await?;
    // An app's `/data` has the default size.
    let size = |spec: Option<Spec>| spec.map_or(Limits::default(), |it| it.limits).disk_mb;
    Ok(specs.into_iter().map(size).map(u64::from).sum())
}

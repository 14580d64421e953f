//! What counts against a team's quota.

use jiff::Timestamp;
use sablon_lifecycle::Spec;
use sablon_protocol::{Code, Id, OrInternal, Result, api::TeamQuota, machine::Limits};
use sqlx::{SqliteConnection, query, query_scalar, sqlite::SqliteRow};

use crate::{Store, columns::Columns};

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

    pub async fn disk_mb_of(&self, team: &Id) -> Result<u64> {
        let sum = async { disk_mb(team, &mut *self.readers.acquire().await?).await };
        sum.await.or_internal("adding up a team's disks")
    }

    /// As of the last heartbeat.
    pub async fn running_ms_since(&self, team: &Id, start: Timestamp) -> Result<u64> {
        query_scalar(
            "SELECT CAST(COALESCE(SUM(CASE WHEN i.started_at < $2
                 THEN i.started_at + i.duration - $2 ELSE i.duration END), 0) AS BIGINT)
             FROM ledger_subjects s JOIN intervals i ON i.sandbox_id = s.sandbox_id
             WHERE s.owner_id = $1 AND i.started_at + i.duration > $2",
        )
        .bind(team.as_str())
        .bind(start.as_millisecond())
        .fetch_one(&self.readers)
        .await
        .map(|millis: i64| millis.max(0).unsigned_abs())
        .or_internal("adding up a team's hours")
    }
}

/// For a transaction that has given a team more disk, and is dropped if this refuses.
pub(crate) async fn require_disk_quota(team: &Id, on: &mut SqliteConnection) -> Result<()> {
    let quota =
        query("SELECT quota FROM teams WHERE id = $1 AND is_removed = 0").bind(team.as_str());
    let quota = quota.try_map(|row: SqliteRow| row.json::<TeamQuota>("quota"));
    let quota = quota.fetch_optional(&mut *on).await.or_internal("reading a quota")?;
    let quota = quota.ok_or_else(|| Code::NotFound.because("The team has been removed."))?;
    let Some(allowed) = quota.disk_mb else { return Ok(()) };
    let wanted = disk_mb(team, on).await.or_internal("adding up a team's disks")?;
    (wanted <= allowed.into()).then_some(()).ok_or_else(|| {
        Code::QuotaExceeded.because(format!(
            "The team's disks would come to {wanted} MB, and its quota is {allowed} MB. Choose a \
             smaller disk, or remove a project, a snapshot or an app."
        ))
    })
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

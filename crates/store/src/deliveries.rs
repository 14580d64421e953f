//! Events on their way to webhooks. Each is entered in the transaction that makes it true.

use jiff::Timestamp;
use sablon_protocol::{
    Id, OrInternal, Result,
    api::{Delivery, EventData, EventKind, Stay, WebhookEvent},
};
use sqlx::{Row, SqliteConnection, query, sqlite::SqliteRow};

use crate::{
    Store,
    columns::{Columns, json},
};

/// What there is to tell of a sandbox.
pub(crate) enum News<'a> {
    State(&'a crate::Revision),
    /// Of the stay that this revision began.
    Usage(u64, Stay),
}

pub struct DueDelivery {
    pub url: String,
    pub is_trusted: bool,
    pub body: String,
    pub delivery: Delivery,
}

pub(crate) async fn announce(
    sandbox: &Id,
    news: News<'_>,
    on: &mut SqliteConnection,
) -> sqlx::Result<()> {
    let (kind, sequence, timestamp, view, usage) = match news {
        News::State(it) => (EventKind::State, it.number, it.at, Some(it.view()), None),
        News::Usage(number, stay) => (EventKind::Usage, number, crate::now(), None, Some(stay)),
    };
    let listeners = query(
        "SELECT w.id AS webhook_id, s.* FROM ledger_subjects s
         JOIN webhooks w ON w.team_id = s.owner_id OR w.team_id IS NULL
         WHERE s.sandbox_id = $1 AND CASE $2 WHEN 'state' THEN wants_state ELSE wants_usage END = 1",
    );
    let listeners = listeners.bind(sandbox.as_str()).bind(kind.to_string());
    for row in listeners.fetch_all(&mut *on).await? {
        let data = EventData {
            team: row.word("owner_id")?,
            project: row.word("project_id")?,
            name: row.try_get("name")?,
            labels: row.json("labels")?,
            purpose: row.word("purpose")?,
            sandbox_id: sandbox.clone(),
            sequence,
            sandbox: view.clone(),
            usage: usage.clone(),
        };
        let id = format!("{kind}_{sandbox}_{sequence}");
        let event = WebhookEvent { id, kind, timestamp, data };
        query("INSERT INTO deliveries VALUES ($1, $2, $3, $4, 0, $4, NULL) ON CONFLICT DO NOTHING")
            .bind(row.try_get::<&str, _>("webhook_id")?)
            .bind(&event.id)
            .bind(json(&event))
            .bind(crate::now().as_millisecond())
            .execute(&mut *on)
            .await?;
    }
    Ok(())
}

fn delivery(row: &SqliteRow) -> sqlx::Result<Delivery> {
    Ok(Delivery {
        event_id: row.try_get("event_id")?,
        created_at: row.time("created_at")?,
        attempts: row.try_get("attempts")?,
        next_attempt_at: row.time_if_any("due_at")?,
        error: row.try_get("error")?,
    })
}

impl Store {
    pub async fn webhooks_with_deliveries_due(&self) -> Result<Vec<Id>> {
        query("SELECT DISTINCT webhook_id FROM deliveries WHERE due_at <= $1")
            .bind(crate::now().as_millisecond())
            .try_map(|row: SqliteRow| row.word("webhook_id"))
            .fetch_all(&self.readers)
            .await
            .or_internal("looking for events to deliver")
    }

    /// The few that have been due the longest.
    pub async fn deliveries_due(&self, webhook: &Id) -> Result<Vec<DueDelivery>> {
        query(
            "SELECT d.*, w.url, w.is_trusted FROM deliveries d JOIN webhooks w ON w.id = d.webhook_id
             WHERE d.webhook_id = $1 AND d.due_at <= $2 ORDER BY d.due_at, d.event_id LIMIT 8",
        )
        .bind(webhook.as_str())
        .bind(crate::now().as_millisecond())
        .try_map(|row: SqliteRow| {
            Ok(DueDelivery {
                url: row.try_get("url")?,
                is_trusted: row.flag("is_trusted")?,
                body: row.try_get("body")?,
                delivery: delivery(&row)?,
            })
        })
        .fetch_all(&self.readers)
        .await
        .or_internal("reading events to deliver")
    }

    /// Also forgets those that are finished, and older than `horizon`.
    pub async fn record_attempts(
        &self,
        webhook: &Id,
        deliveries: &[Delivery],
        horizon: Timestamp,
    ) -> Result<()> {
        let record = async {
            let mut transaction = self.writer.begin().await?;
            for delivery in deliveries {
                query(
                    "UPDATE deliveries SET attempts = $3, due_at = $4, error = $5,
                         body = CASE WHEN $4 IS NULL THEN '' ELSE body END
                     WHERE webhook_id = $1 AND event_id = $2",
                )
                .bind(webhook.as_str())
                .bind(&delivery.event_id)
                .bind(i64::from(delivery.attempts))
                .bind(delivery.next_attempt_at.map(Timestamp::as_millisecond))
                .bind(&delivery.error)
                .execute(&mut *transaction)
                .await?;
            }
            query("DELETE FROM deliveries WHERE webhook_id = $1 AND created_at < $2 AND due_at IS NULL")
                .bind(webhook.as_str())
                .bind(horizon.as_millisecond())
                .execute(&mut *transaction)
                .await?;
            transaction.commit().await
        };
        record.await.or_internal("recording deliveries")
    }

    /// The latest hundred, the newest first.
    pub async fn deliveries(&self, webhook: &Id) -> Result<Vec<Delivery>> {
        query("SELECT * FROM deliveries WHERE webhook_id = $1 ORDER BY created_at DESC LIMIT 100")
            .bind(webhook.as_str())
            .try_map(|row: SqliteRow| delivery(&row))
            .fetch_all(&self.readers)
            .await
            .or_internal("listing deliveries")
    }
}

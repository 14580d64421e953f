//! Webhooks.

use sablon_protocol::{
    Id, OrInternal, Result,
    api::{EventKind, Webhook},
};
use sqlx::{Row, query, sqlite::SqliteRow};

use crate::{Store, columns::Columns};

impl Store {
    /// `is_trusted` lets it be at a private address.
    pub async fn add_webhook(&self, team: &Id, webhook: &Webhook, is_trusted: bool) -> Result<()> {
        let wants = |kind| i64::from(webhook.events.contains(&kind));
        query("INSERT INTO webhooks VALUES ($1, $2, $3, $4, $5, $6, $7)")
            .bind(webhook.id.as_str())
            .bind((!webhook.all_teams).then_some(team.as_str()))
            .bind(&webhook.url)
            .bind(wants(EventKind::State))
            .bind(wants(EventKind::Usage))
            .bind(i64::from(is_trusted))
            .bind(webhook.created_at.as_millisecond())
            .execute(&self.writer)
            .await
            .map(drop)
            .or_internal("adding a webhook")
    }

    /// All that receive the team's events, the oldest first.
    pub async fn webhooks(&self, team: &Id) -> Result<Vec<Webhook>> {
        query(
            "SELECT * FROM webhooks WHERE team_id = $1 OR team_id IS NULL ORDER BY created_at, id",
        )
        .bind(team.as_str())
        .try_map(|row: SqliteRow| {
            let wanted = [
                row.flag("wants_state")?.then_some(EventKind::State),
                row.flag("wants_usage")?.then_some(EventKind::Usage),
            ];
            Ok(Webhook {
                id: row.word("id")?,
                url: row.try_get("url")?,
                events: wanted.into_iter().flatten().collect(),
                all_teams: row.word::<Option<Id>>("team_id")?.is_none(),
                created_at: row.time("created_at")?,
                secret: None,
            })
        })
        .fetch_all(&self.readers)
        .await
        .or_internal("listing webhooks")
    }

    pub async fn remove_webhook(&self, id: &Id) -> Result<()> {
        let removal = self.write_all(&["DELETE FROM webhooks WHERE id = $1"], id);
        removal.await.or_internal("removing a webhook")
    }
}

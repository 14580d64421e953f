//! Conversations with the assistant.

use sablon_protocol::{
    Id, OrInternal, Result,
    api::{Step, Turn, TurnState, TurnStatus},
};
use sqlx::{Row, query, sqlite::SqliteRow};

use crate::{
    Store,
    columns::{Columns, json},
};

#[derive(Debug, Clone)]
pub struct Picture {
    pub media_type: String,
    pub base64: String,
}

impl Store {
    pub async fn add_turn(
        &self,
        project: &Id,
        turn: &TurnStatus,
        images: &[Picture],
    ) -> Result<()> {
        let add = async {
            let mut transaction = self.writer.begin().await?;
            // One whose end could not be saved must not bar the way.
            query("UPDATE turns SET is_running = 0 WHERE project_id = $1 AND is_running = 1")
                .bind(project.as_str())
                .execute(&mut *transaction)
                .await?;
            query("INSERT INTO turns VALUES ($1, $2, 1, $3)")
                .bind(project.as_str())
                .bind(turn.number as i64)
                .bind(json(turn))
                .execute(&mut *transaction)
                .await?;
            for (image, position) in images.iter().zip(0_i64..) {
                query("INSERT INTO turn_images VALUES ($1, $2, $3, $4, $5)")
                    .bind(project.as_str())
                    .bind(turn.number as i64)
                    .bind(position)
                    .bind(&image.media_type)
                    .bind(&image.base64)
                    .execute(&mut *transaction)
                    .await?;
            }
            transaction.commit().await
        };
        add.await.or_internal("adding a turn")
    }

    /// Only a turn's last step ever changes. Nothing is saved of a project that has been removed.
    pub async fn save_turn(
        &self,
        project: &Id,
        turn: &TurnStatus,
        last_step: Option<&(usize, Step)>,
    ) -> Result<()> {
        let save = async {
            let mut transaction = self.writer.begin().await?;
            let updated = query(
                "UPDATE turns SET is_running = $3, status = $4 WHERE project_id = $1 AND number = $2",
            )
            .bind(project.as_str())
            .bind(turn.number as i64)
            .bind(i64::from(turn.state == TurnState::Running))
            .bind(json(turn))
            .execute(&mut *transaction)
            .await?;
            if let Some((position, step)) = last_step.filter(|_| updated.rows_affected() > 0) {
                query(
                    "INSERT INTO turn_steps VALUES ($1, $2, $3, $4)
                     ON CONFLICT (project_id, turn, position) DO UPDATE SET step = excluded.step",
                )
                .bind(project.as_str())
                .bind(turn.number as i64)
                .bind(*position as i64)
                .bind(json(step))
                .execute(&mut *transaction)
                .await?;
            }
            transaction.commit().await
        };
        save.await.or_internal("saving a turn")
    }

    /// For a server that starts: what is marked as running no longer is.
    pub async fn interrupt_turns(&self) -> Result<()> {
        let interrupt = query("UPDATE turns SET is_running = 0 WHERE is_running = 1");
        interrupt.execute(&self.writer).await.map(drop).or_internal("interrupting turns")
    }

    /// The latest of those before that number, the newest first.
    pub async fn turns_before(&self, project: &Id, number: u64, limit: u32) -> Result<Vec<Turn>> {
        let read = async {
            let mut transaction = self.readers.begin().await?;
            let mut turns: Vec<Turn> = query(
                "SELECT * FROM turns WHERE project_id = $1 AND number < $2
                 ORDER BY number DESC LIMIT $3",
            )
            .bind(project.as_str())
            .bind(i64::try_from(number).unwrap_or(i64::MAX))
            .bind(i64::from(limit))
            .try_map(turn_without_steps)
            .fetch_all(&mut *transaction)
            .await?;
            for turn in &mut turns {
                turn.steps = query(
                    "SELECT step FROM turn_steps WHERE project_id = $1 AND turn = $2 ORDER BY position",
                )
                .bind(project.as_str())
                .bind(turn.status.number as i64)
                .try_map(|row: SqliteRow| row.json("step"))
                .fetch_all(&mut *transaction)
                .await?;
            }
            Ok::<_, sqlx::Error>(turns)
        };
        read.await.or_internal("reading a conversation")
    }

    pub async fn turn_images(&self, project: &Id, turn: u64) -> Result<Vec<Picture>> {
        query("SELECT * FROM turn_images WHERE project_id = $1 AND turn = $2 ORDER BY position")
            .bind(project.as_str())
            .bind(turn as i64)
            .try_map(|row: SqliteRow| {
                Ok(Picture {
                    media_type: row.try_get("media_type")?,
                    base64: row.try_get("base64")?,
                })
            })
            .fetch_all(&self.readers)
            .await
            .or_internal("reading a message's images")
    }

    pub async fn clear_turns(&self, project: &Id) -> Result<()> {
        let clear = query("DELETE FROM turns WHERE project_id = $1").bind(project.as_str());
        clear.execute(&self.writer).await.map(drop).or_internal("clearing a conversation")
    }
}

fn turn_without_steps(row: SqliteRow) -> sqlx::Result<Turn> {
    let mut status: TurnStatus = row.json("status")?;
    if status.state == TurnState::Running && row.try_get::<i64, _>("is_running")? == 0 {
        (status.state, status.activity) = (TurnState::Interrupted, None);
    }
    Ok(Turn { status, steps: Vec::new() })
}

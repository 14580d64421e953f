//! Copies of volumes that may be nobody's.

use sablon_protocol::{Id, OrInternal, Result};
use sqlx::{query, sqlite::SqliteRow};

use crate::{Store, columns::Columns};

impl Store {
    pub async fn note_copy(&self, id: &Id) -> Result<()> {
        let note = query("INSERT INTO volume_copies (id) VALUES ($1)").bind(id.as_str());
        note.execute(&self.writer).await.map(drop).or_internal("noting a copy")
    }

    pub async fn forget_copy(&self, id: &Id) -> Result<()> {
        let removal = query("DELETE FROM volume_copies WHERE id = $1").bind(id.as_str());
        removal.execute(&self.writer).await.map(drop).or_internal("forgetting a copy")
    }

    /// Those that are no sandbox's and no template's.
    pub async fn stranded_copies(&self) -> Result<Vec<Id>> {
        query(
            "SELECT id FROM volume_copies c
             WHERE NOT EXISTS (SELECT 1 FROM sandboxes s WHERE s.id = c.id)
               AND NOT EXISTS (SELECT 1 FROM templates t WHERE t.volume_id = c.id)",
        )
        .try_map(|row: SqliteRow| row.word("id"))
        .fetch_all(&self.readers)
        .await
        .or_internal("listing copies")
    }
}

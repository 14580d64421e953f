//! What an operator has chosen for the whole platform.

use sablon_protocol::{OrInternal, Result, api::Image};
use sqlx::{query, sqlite::SqliteRow};

use crate::{
    Store,
    columns::{Columns, json},
};

impl Store {
    /// `None` stands for the default image, which changes with Sablon's version.
    pub async fn chosen_image(&self) -> Result<Option<Image>> {
        query("SELECT value FROM platform WHERE name = 'image'")
            .try_map(|row: SqliteRow| row.json("value"))
            .fetch_optional(&self.readers)
            .await
            .map(Option::flatten)
            .or_internal("reading the platform's image")
    }

    pub async fn choose_image(&self, image: Option<&Image>) -> Result<()> {
        query(
            "INSERT INTO platform (name, value) VALUES ('image', $1)
             ON CONFLICT (name) DO UPDATE SET value = excluded.value",
        )
        .bind(json(&image))
        .execute(&self.writer)
        .await
        .or_internal("recording the platform's image")?;
        Ok(())
    }
}

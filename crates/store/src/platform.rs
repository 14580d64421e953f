//! What an operator has chosen for the whole platform.

use sablon_protocol::{OrInternal, Result, api::Image};
use serde::{Serialize, de::DeserializeOwned};
use sqlx::{query, sqlite::SqliteRow};

use crate::{
    Store,
    columns::{Columns, json},
};

/// It is stored as JSON under its name.
pub trait Choice: Serialize + DeserializeOwned + Send + Unpin {
    const NAME: &str;
}

/// With none chosen it is the default image, which changes with Sablon's version.
impl Choice for Image {
    const NAME: &str = "image";
}

impl Store {
    pub async fn chosen<C: Choice>(&self) -> Result<Option<C>> {
        query("SELECT value FROM platform WHERE name = $1")
            .bind(C::NAME)
            .try_map(|row: SqliteRow| row.json("value"))
            .fetch_optional(&self.readers)
            .await
            .map(Option::flatten)
            .or_internal("reading a choice for the platform")
    }

    pub async fn choose<C: Choice>(&self, choice: Option<&C>) -> Result<()> {
        query(
            "INSERT INTO platform (name, value) VALUES ($1, $2)
             ON CONFLICT (name) DO UPDATE SET value = excluded.value",
        )
        .bind(C::NAME)
        .bind(json(&choice))
        .execute(&self.writer)
        .await
        .or_internal("recording a choice for the platform")?;
        Ok(())
    }
}

//! Turns our types into the text and integers that columns hold, and back.

use jiff::Timestamp;
use serde::{Serialize, de::DeserializeOwned};
use sqlx::{Row, sqlite::SqliteRow};

pub(crate) fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("records have only string keys")
}

pub(crate) trait Columns {
    /// A column with JSON in it. SQL's null reads as JSON's.
    fn json<T: DeserializeOwned>(&self, column: &str) -> sqlx::Result<T>;
    /// A column with the bare text of an id, a name or a state.
    fn word<T: DeserializeOwned>(&self, column: &str) -> sqlx::Result<T>;
    fn time(&self, column: &str) -> sqlx::Result<Timestamp>;
    fn time_if_any(&self, column: &str) -> sqlx::Result<Option<Timestamp>>;
    fn flag(&self, column: &str) -> sqlx::Result<bool>;
}

impl Columns for SqliteRow {
    fn json<T: DeserializeOwned>(&self, column: &str) -> sqlx::Result<T> {
        let text: Option<&str> = self.try_get(column)?;
        serde_json::from_str(text.unwrap_or("null")).map_err(sqlx::Error::decode)
    }

    fn word<T: DeserializeOwned>(&self, column: &str) -> sqlx::Result<T> {
        let text: Option<String> = self.try_get(column)?;
        serde_json::from_value(text.into()).map_err(sqlx::Error::decode)
    }

    fn time(&self, column: &str) -> sqlx::Result<Timestamp> {
        Timestamp::from_millisecond(self.try_get(column)?).map_err(sqlx::Error::decode)
    }

    fn time_if_any(&self, column: &str) -> sqlx::Result<Option<Timestamp>> {
        self.try_get::<Option<i64>, _>(column)?.map(|_| self.time(column)).transpose()
    }

    fn flag(&self, column: &str) -> sqlx::Result<bool> {
        Ok(self.try_get::<i64, _>(column)? != 0)
    }
}

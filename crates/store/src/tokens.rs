//! The ledger of tokens.

use std::ops::Range;

use futures::{Stream, StreamExt};
use jiff::Timestamp;
use sablon_protocol::{Id, OrInternal, Result, api::Tokens};
use sqlx::{Row, query, sqlite::SqliteRow};

use crate::{Store, columns::Columns};

impl Store {
    pub async fn meter_tokens(&self, sandbox: &Id, model: &str, tokens: Tokens) -> Result<()> {
        query("INSERT INTO tokens VALUES ($1, $2, $3, $4, $5, $6)")
            .bind(sandbox.as_str())
            .bind(crate::now().as_millisecond())
            .bind(model)
            .bind(tokens.input as i64)
            .bind(tokens.cached as i64)
            .bind(tokens.output as i64)
            .execute(&self.writer)
            .await
            .or_internal("metering tokens")?;
        Ok(())
    }

    pub fn tokens(
        &self,
        sandbox: &Id,
        period: Range<Timestamp>,
    ) -> impl Stream<Item = Result<(Timestamp, Tokens)>> + Unpin {
        query("SELECT * FROM tokens WHERE sandbox_id = $1 AND spent_at >= $2 AND spent_at < $3")
            .bind(sandbox.to_string())
            .bind(period.start.as_millisecond())
            .bind(period.end.as_millisecond())
            .try_map(|row: SqliteRow| {
                let count = |column| row.try_get(column).map(i64::unsigned_abs);
                let (input, cached, output) = (count("input")?, count("cached")?, count("output")?);
                Ok((row.time("spent_at")?, Tokens { input, cached, output }))
            })
            .fetch(&self.readers)
            .map(|spent| spent.or_internal("reading the ledger of tokens"))
    }
}

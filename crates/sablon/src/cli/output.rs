//! Writing to the user: records, hints and progress.

use std::{
    fmt::Display,
    io::{self, ErrorKind, IsTerminal, Write},
    pin::pin,
    time::Duration,
};

use anyhow::{Context, Result};
use clap::Args;
use futures::{Stream, StreamExt, stream};
use indicatif::{ProgressBar, ProgressFinish};
use serde::Serialize;

use super::table::{Cell, table};

#[derive(Args, Clone, Copy)]
pub(crate) struct Format {
    /// Print JSON
    #[arg(long, global = true)]
    pub(super) json: bool,
}

impl Format {
    /// Prints a record, or else the text that stands for it.
    pub(super) fn record(self, record: &impl Serialize, text: impl Display) -> Result<()> {
        if self.json { print(serde_json::to_string_pretty(record)?) } else { print(text) }
    }

    /// As [`Self::record`], on one line, for a stream of records.
    pub(super) fn event(self, record: &impl Serialize, text: impl Display) -> Result<()> {
        if self.json { print(serde_json::to_string(record)?) } else { print(text) }
    }

    /// Prints records, or else the text that stands for them. When there are none, it hints at
    /// `if_empty` instead.
    pub(super) fn lines<T: Serialize>(
        self,
        records: &[T],
        if_empty: &str,
        text: String,
    ) -> Result<()> {
        if records.is_empty() && !self.json {
            hint(if_empty);
            return Ok(());
        }
        self.record(&records, text)
    }

    /// As [`Self::lines`], in a table.
    pub(super) fn list<T: Serialize, const N: usize>(
        self,
        records: &[T],
        if_empty: &str,
        header: [&str; N],
        row: impl Fn(&T) -> [Cell; N],
    ) -> Result<()> {
        let rows = [header.map(Cell::dim)].into_iter().chain(records.iter().map(row));
        self.lines(records, if_empty, table(rows))
    }

    /// A hint that a program which asked for JSON has no use for.
    pub(super) fn hint(self, text: impl Display) {
        if !self.json {
            hint(text);
        }
    }
}

/// Whoever reads our output has stopped, as `head` does. It is no failure to report.
#[derive(Debug, thiserror::Error)]
#[error("the output is closed")]
pub(super) struct OutputClosed;

pub(super) fn write(mut stream: impl Write, bytes: &[u8]) -> Result<()> {
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Err(OutputClosed.into()),
        outcome => outcome.context("Cannot write the output"),
    }
}

pub(super) fn print(line: impl Display) -> Result<()> {
    write(io::stdout(), format!("{line}\n").as_bytes())
}

pub(super) fn hint(line: impl Display) {
    // A hint that nobody reads is no reason to stop.
    let _ = write(io::stderr(), format!("{line}\n").as_bytes());
}

pub(super) fn ask_secretly(what: &str) -> Result<String> {
    write(io::stderr(), format!("{what}: ").as_bytes())?;
    Ok(console::Term::stderr().read_secure_line()?)
}

/// From the terminal or from standard input. Never an argument, which other users can read.
pub(super) fn read_secret(what: &str) -> Result<String> {
    match io::stdin().is_terminal() {
        true => ask_secretly(what),
        false => Ok(io::read_to_string(io::stdin())?.trim_end_matches(['\r', '\n']).into()),
    }
}

/// Spells out the characters that a terminal would obey: controls, and changes of direction.
pub(super) fn harmless(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for symbol in text.chars() {
        if symbol.is_control()
            || matches!(symbol, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        {
            safe.extend(symbol.escape_default());
        } else {
            safe.push(symbol);
        }
    }
    safe
}

/// Shows a spinner on a terminal, if the work lasts long enough to be noticed.
pub(super) async fn waiting<T>(doing: impl Display, work: impl Future<Output = T>) -> T {
    waiting_with_news(doing, stream::empty(), work).await
}

/// As [`waiting`], with the latest news beside the spinner.
pub(super) async fn waiting_with_news<T>(
    doing: impl Display,
    news: impl Stream<Item = String>,
    work: impl Future<Output = T>,
) -> T {
    let (mut work, mut news) = (pin!(work), pin!(news.fuse()));
    if let Ok(outcome) = tokio::time::timeout(Duration::from_millis(200), &mut work).await {
        return outcome;
    }
    let spinner = ProgressBar::new_spinner()
        .with_message(harmless(&format!("{doing}…")))
        .with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(80));
    loop {
        tokio::select! {
            outcome = &mut work => return outcome,
            Some(news) = news.next() => spinner.set_message(harmless(&format!("{doing}… {news}"))),
        }
    }
}

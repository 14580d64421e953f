//! The operator's log, on standard error, in one format for every process.

use std::{
    env,
    io::{self, IsTerminal},
    panic,
    str::FromStr,
    sync::OnceLock,
};

use serde::{Deserialize, Serialize};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::{EnvFilter, filter::Targets, fmt, prelude::*};

/// How `sablon serve` tells its children, which may have to log before they have their orders.
pub(super) const FORMAT_VARIABLE: &str = "SABLON_LOG_FORMAT";

static FORMAT: OnceLock<LogFormat> = OnceLock::new();

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum LogFormat {
    #[default]
    Text,
    Json,
}

impl FromStr for LogFormat {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match &*text.to_lowercase() {
            "text" => Ok(Self::Text),
            "json" => Ok(Self::Json),
            _ => Err("write text or json"),
        }
    }
}

impl LogFormat {
    pub(super) fn inherited() -> Self {
        env::var(FORMAT_VARIABLE).ok().and_then(|it| it.parse().ok()).unwrap_or_default()
    }

    pub(super) fn as_str(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Json => "json",
        }
    }

    pub(super) fn begin(self) {
        if FORMAT.set(self).is_err() {
            return;
        }
        let filter =
            EnvFilter::try_from_env("SABLON_LOG").unwrap_or_else(|_| "warn,sablon=info".into());
        // Whatever is asked for: libraries would quote requests, terminals and prompts.
        let discreet = Targets::new()
            .with_default(LevelFilter::WARN)
            .with_target("sablon", LevelFilter::TRACE)
            .with_target("genai", LevelFilter::OFF);
        let filtered = tracing_subscriber::registry().with(filter).with(discreet);
        let log = fmt::layer().with_writer(io::stderr).log_internal_errors(false);
        match self {
            Self::Text => filtered.with(log.with_ansi(io::stderr().is_terminal())).init(),
            Self::Json => {
                filtered.with(log.json().flatten_event(true)).init();
                panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
            }
        }
    }
}

pub(super) fn is_json() -> bool {
    FORMAT.get() == Some(&LogFormat::Json)
}

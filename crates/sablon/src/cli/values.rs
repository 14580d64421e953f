//! Reading the values of flags as people type them.

use std::{env, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use sablon_protocol::api::State;
use serde::de::DeserializeOwned;

/// `NAME=VALUE`, or `NAME` alone for its value here, which keeps a secret out of the shell's history.
pub(super) fn variable(text: &str) -> Result<(String, String)> {
    if text.contains('=') {
        return label(text);
    }
    let value =
        env::var(text).ok().context("use NAME=VALUE, or name a variable that is set here")?;
    Ok((text.to_owned(), value))
}

pub(super) fn label(text: &str) -> Result<(String, String)> {
    let (key, value) = text.split_once('=').context("use KEY=VALUE")?;
    Ok((key.to_owned(), value.to_owned()))
}

/// A size such as `512M` or `1.5GB`. A bare number counts megabytes.
pub(crate) fn megabytes(text: &str) -> Result<u32> {
    const ADVICE: &str = "use a size such as 512M or 2G";
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = match text[number.len()..].to_lowercase().as_str() {
        "" | "m" | "mb" | "mib" => 1.0,
        "g" | "gb" | "gib" => 1024.0,
        _ => bail!(ADVICE),
    };
    let size = number.trim().parse::<f64>().context(ADVICE)? * unit;
    ensure!((1.0..=f64::from(u32::MAX)).contains(&size), ADVICE);
    Ok(size as u32)
}

/// JSON has no NaN or infinity: either would travel as null, and mean the default.
pub(super) fn cpus(text: &str) -> Result<f64> {
    text.parse().ok().filter(|cpus: &f64| cpus.is_finite()).context("use a number such as 0.5 or 4")
}

/// A duration such as `500ms` or `15m`. A bare number counts seconds.
pub(super) fn duration(text: &str) -> Result<Duration> {
    let duration = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(text).ok(),
    };
    duration.context("use a duration such as 30s or 15m")
}

pub(super) fn state() -> impl TypedValueParser<Value = State> {
    one_of(&["not_started", "starting", "waking", "running", "pausing", "paused", "failed", "off"])
}

/// One of the API's words.
pub(super) fn one_of<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: DeserializeOwned + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| serde_json::from_value(name.into()))
}

/// One word is a shell line already. Several are a program and its arguments, kept as they are.
pub(super) fn shell_line(words: &[String]) -> Result<String> {
    match words {
        [line] => Ok(line.clone()),
        _ => Ok(shlex::try_join(words.iter().map(String::as_str))?),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_in_megabytes() {
        for (text, size) in [("512", 512), ("512m", 512), ("2G", 2048), ("1.5 GiB", 1536)] {
            assert_eq!(megabytes(text).unwrap(), size, "{text}");
        }
        for text in ["", "G", "-1", "0", "2T", "1,5G", "NaN", "9999999G"] {
            assert!(megabytes(text).is_err(), "{text}");
        }
    }

    #[test]
    fn durations_are_read_in_seconds() {
        assert_eq!(duration("1.5").unwrap(), Duration::from_millis(1500));
        assert_eq!(duration("2m").unwrap(), Duration::from_secs(120));
        assert!(["", "-1", "inf", "soon"].iter().all(|text| duration(text).is_err()));
    }
}

//! Reading the values of settings. Each error says what to write instead.

use std::{num::NonZeroUsize, path::PathBuf, str::FromStr, time::Duration};

use anyhow::{Context, Result, ensure};
use ipnet::IpNet;
use sablon_machine::Swap;

use crate::cli::megabytes;

pub(super) fn token(text: &str) -> Result<String> {
    ensure!(text.bytes().all(|byte| byte.is_ascii_graphic()), "use ASCII with no spaces");
    Ok(text.into())
}

pub(crate) fn secret_key(text: &str) -> Result<[u8; 32]> {
    hex::FromHex::from_hex(text).context("write 64 hex digits")
}

pub(super) fn count(text: &str) -> Result<NonZeroUsize> {
    text.parse().context("write 1 or more")
}

pub(super) fn duration(text: &str) -> Result<Duration> {
    let sensible = Duration::from_millis(1)..=Duration::from_hours(24 * 366 * 100);
    let duration = humantime::parse_duration(text).ok().filter(|it| sensible.contains(it));
    duration.context("write a duration above zero, such as 500ms, 15m or 6h")
}

pub(super) fn ranges(text: &str) -> Result<Vec<IpNet>> {
    let range = |text: &str| {
        let range = IpNet::from_str(text).or(std::net::IpAddr::from_str(text).map(IpNet::from));
        range.with_context(|| format!("{text:?} is not an address or a range such as 10.1.0.0/16"))
    };
    text.split(',').map(str::trim).filter(|text| !text.is_empty()).map(range).collect()
}

pub(super) fn size(text: &str) -> Result<u64> {
    Ok(u64::from(megabytes(text)?) << 20)
}

pub(super) fn swap(text: &str) -> Result<Swap> {
    match text.to_lowercase().as_str() {
        "auto" => Ok(Swap::Auto),
        "off" => Ok(Swap::Off),
        _ => size(text).map(Swap::Bytes).ok().context("write auto, off, or a size such as 8G"),
    }
}

pub(super) fn price(text: &str) -> Result<f64> {
    let price = text.parse().ok().filter(|price| (0.0..1e9).contains(price));
    price.context("write a number such as 0.05")
}

pub(super) fn currency(text: &str) -> Result<String> {
    let is_code = text.len() == 3 && text.bytes().all(|byte| byte.is_ascii_alphabetic());
    is_code
        .then(|| text.to_uppercase())
        .context("write a code of three letters, such as EUR or USD")
}

pub(super) fn folder_url(text: &str) -> Result<PathBuf> {
    let url = url::Url::parse(text).ok().filter(|url| url.scheme() == "file");
    url.and_then(|url| url.to_file_path().ok()).context("write a URL such as file:///srv/archives")
}

/// As it was written, since the provider's own has to match to the letter.
pub(super) fn issuer(text: &str) -> Result<String> {
    let is_safe = |url: &url::Url| match url.scheme() {
        "http" => matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")),
        scheme => scheme == "https",
    };
    let url = url::Url::parse(text).ok().filter(is_safe);
    url.map(|_| text.into()).context("write an https:// URL, such as https://accounts.google.com")
}

//! Rules that fields of many requests share.

use std::{fmt::Display, ops::RangeInclusive, time::Duration};

use crate::{Code, Result};

pub fn require(holds: bool, or: impl FnOnce() -> String) -> Result<()> {
    holds.then_some(()).ok_or_else(|| Code::InvalidRequest.because(or()))
}

pub fn within<T>(field: &str, value: T, range: RangeInclusive<T>) -> Result<T>
where
    T: PartialOrd + Display,
{
    let (least, most) = (range.start(), range.end());
    require(range.contains(&value), || {
        format!("`{field}` must be from {least} to {most}, not {value}.")
    })?;
    Ok(value)
}

/// How many items a page holds.
pub fn limit(asked: Option<u32>) -> Result<u32> {
    within("limit", asked.unwrap_or(100), 1..=1000)
}

/// Of a project or a team.
pub fn name(name: &str) -> Result<()> {
    let is_valid = name.chars().count() <= 64
        && name.starts_with(char::is_alphanumeric)
        && !name.ends_with(' ')
        && name.chars().all(|letter| letter.is_alphanumeric() || " -_.'’".contains(letter));
    require(is_valid, || {
        format!(
            "{name:.80?} is not a valid name: use up to 64 letters, digits, spaces, \
             and - _ . ', starting with a letter or digit."
        )
    })
}

pub fn duration(field: &str, text: &str) -> Result<Duration> {
    let sensible = Duration::from_millis(1)..=Duration::from_hours(24 * 366 * 10);
    humantime::parse_duration(text).ok().filter(|it| sensible.contains(it)).ok_or_else(|| {
        Code::InvalidRequest.because(format!(
            "`{field}` must be a duration such as 15m, of up to 10 years, not {text:.80?}."
        ))
    })
}

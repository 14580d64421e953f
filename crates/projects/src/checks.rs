//! What a project's settings may be.

use std::{fmt::Display, ops::RangeInclusive, time::Duration};

use sablon_protocol::{
    Code, Result,
    api::{Labels, NewProject},
    machine::Limits,
};
use sablon_sandboxes::check_command;

fn require(holds: bool, or: impl FnOnce() -> String) -> Result<()> {
    holds.then_some(()).ok_or_else(|| Code::InvalidRequest.because(or()))
}

pub(crate) fn within<T>(field: &str, value: T, range: RangeInclusive<T>) -> Result<T>
where
    T: PartialOrd + Display,
{
    let (least, most) = (range.start(), range.end());
    require(range.contains(&value), || {
        format!("`{field}` must be from {least} to {most}, not {value}.")
    })?;
    Ok(value)
}

pub(crate) fn name(name: &str) -> Result<()> {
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

pub(crate) fn limits(new: &NewProject) -> Result<Limits> {
    let usual = Limits::default();
    Ok(Limits {
        memory_mb: within("memory_mb", new.memory_mb.unwrap_or(usual.memory_mb), 32..=1 << 20)?,
        cpus: within("cpus", new.cpus.unwrap_or(usual.cpus), 0.1..=256.0)?,
        disk_mb: within("disk_mb", new.disk_mb.unwrap_or(usual.disk_mb), 32..=1 << 20)?,
    })
}

pub(crate) fn labels(labels: &Labels) -> Result<()> {
    require(labels.len() <= 64, || "A project has at most 64 labels.".into())?;
    labels.iter().try_for_each(|(name, value)| {
        let is_plain = |text: &str| text.len() <= 256 && !text.contains(char::is_control);
        require(!name.is_empty() && !name.contains('=') && is_plain(name) && is_plain(value), || {
            format!(
                "The label {name:.80?} is not valid: its name and value are each one line of up \
                 to 256 bytes, and the name is not empty and holds no =."
            )
        })
    })
}

/// A blank line means that there is no setup command.
pub(crate) fn setup(command: String) -> Result<Option<String>> {
    let command = Some(command).filter(|command| !command.trim().is_empty());
    command.as_deref().map(check_command).transpose()?;
    Ok(command)
}

pub(crate) fn duration(field: &str, text: &str) -> Result<Duration> {
    humantime::parse_duration(text).ok().filter(|duration| !duration.is_zero()).ok_or_else(|| {
        Code::InvalidRequest
            .because(format!("`{field}` must be a duration such as 15m, not {text:.80?}."))
    })
}

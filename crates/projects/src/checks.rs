//! What a project's settings may be.

use std::time::Duration;

pub(crate) use sablon_protocol::api::checks::{duration, limit, name, within};
use sablon_protocol::{
    Result,
    api::{Labels, Lifetime, NewLifetime, Outbound, checks::require},
    machine::Limits,
};
use sablon_sandboxes::check_command;

pub(crate) fn limits(
    or: Limits,
    memory_mb: Option<u32>,
    cpus: Option<f64>,
    disk_mb: Option<u32>,
) -> Result<Limits> {
    Ok(Limits {
        memory_mb: within("memory_mb", memory_mb.unwrap_or(or.memory_mb), 32..=1 << 20)?,
        cpus: within("cpus", cpus.unwrap_or(or.cpus), 0.1..=256.0)?,
        disk_mb: within("disk_mb", disk_mb.unwrap_or(or.disk_mb), 32..=1 << 20)?,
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

/// A blank line means that there is none.
pub(crate) fn optional_command(command: &str) -> Result<Option<String>> {
    let command = Some(command).filter(|command| !command.trim().is_empty());
    command.map(|command| check_command(command).map(|()| command.into())).transpose()
}

/// As people write them, with `./`, `/workspace/` or a final slash.
pub(crate) fn paths_to_keep(paths: &[String]) -> Result<Vec<String>> {
    require(paths.len() <= 256, || "A project keeps at most 256 paths.".into())?;
    let tidy = |path: &String| {
        let inside = path.trim().strip_prefix("/workspace/").unwrap_or(path.trim());
        let parts: Vec<_> = inside.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        let is_inside = !inside.starts_with('/') && !parts.is_empty() && !parts.contains(&"..");
        require(is_inside && path.len() <= 4096 && !path.contains('\0'), || {
            format!("{path:.200?} is not a path inside the workspace, such as api/node_modules.")
        })?;
        Ok(parts.join("/"))
    };
    paths.iter().filter(|path| !path.trim().is_empty()).map(tidy).collect()
}

/// A blank one means the platform's.
pub(crate) fn pause_after(text: &str) -> Result<Option<Duration>> {
    (!text.trim().is_empty()).then(|| duration("pause_after", text)).transpose()
}

pub(crate) fn lifetime(new: &NewLifetime) -> Result<Option<Lifetime>> {
    if new.lasts.trim().is_empty() {
        require(new.then.is_none() && new.kept_for.is_none(), || {
            "Say how long it `lasts`.".into()
        })?;
        return Ok(None);
    }
    let kept_for = new.kept_for.as_deref().map(|text| duration("kept_for", text)).transpose()?;
    Ok(Some(Lifetime {
        ends_at: sablon_store::now() + duration("lasts", &new.lasts)?,
        then: new.then.unwrap_or_default(),
        kept_for_s: kept_for.map(|kept_for| kept_for.as_secs_f64().ceil() as u32),
    }))
}

pub(crate) fn outbound(outbound: &Outbound) -> Result<Outbound> {
    require(outbound.allow.len() + outbound.deny.len() <= 1024, || {
        "A project has at most 1,024 outbound rules.".into()
    })?;
    for denied in &outbound.deny {
        require(denied.range().is_some(), || {
            format!("{denied} is a host name, which can be allowed but not denied.")
        })?;
    }
    Ok(outbound.clone())
}

pub(crate) fn template_name(name: &str) -> Result<()> {
    let is_valid = name.len() <= 128
        && name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.:/".contains(letter));
    require(is_valid, || {
        format!(
            "{name:.80?} is not a template's name: use up to 128 letters, digits and - _ . : /, \
             starting with a letter or digit."
        )
    })
}

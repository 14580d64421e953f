//! Describing, listing, making, moving and removing files.

use std::{collections::BTreeMap, iter::once};

use axum::{Extension, Json};
use sablon_protocol::{anywhere::Details, api::EntryKind};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Inside,
    rpc::{Reply, done},
};
use crate::{extract::JsonBody, refusal::invalid};

/// A file's metadata is its extended attributes under this name.
pub(super) const METADATA: &str = "user.e2b.";

/// Protobuf's JSON leaves out what is empty or zero.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Target {
    path: String,
    depth: u32,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Move {
    source: String,
    destination: String,
}

pub(super) async fn stat(Extension(inside): Inside, JsonBody(target): JsonBody<Target>) -> Reply {
    entry(&inside.sandbox.describe_at(inside.locate(target.path)).await?)
}

pub(super) async fn list(Extension(inside): Inside, JsonBody(target): JsonBody<Target>) -> Reply {
    let all = inside.sandbox.list_at(inside.locate(target.path), target.depth).await?;
    Ok(Json(json!({ "entries": all.iter().map(describe).collect::<Vec<_>>() })))
}

pub(super) async fn make_folder(
    Extension(inside): Inside,
    JsonBody(target): JsonBody<Target>,
) -> Reply {
    entry(&inside.sandbox.make_folder_at(inside.locate(target.path)).await?)
}

pub(super) async fn rename(Extension(inside): Inside, JsonBody(asked): JsonBody<Move>) -> Reply {
    entry(&inside.sandbox.move_at(inside.locate(asked.source), asked.destination).await?)
}

pub(super) async fn remove(Extension(inside): Inside, JsonBody(target): JsonBody<Target>) -> Reply {
    if target.path.is_empty() {
        return Err(invalid("Name what to remove. An empty path would be the whole home.").into());
    }
    inside.sandbox.remove_at(inside.locate(target.path)).await?;
    done()
}

fn entry(details: &Details) -> Reply {
    Ok(Json(json!({ "entry": describe(details) })))
}

pub(super) fn metadata(details: &Details) -> BTreeMap<&str, &String> {
    let all = details.attributes.iter();
    all.filter_map(|(name, value)| Some((name.strip_prefix(METADATA)?, value))).collect()
}

/// A link has the type of what it leads to.
pub(super) fn describe(details: &Details) -> Value {
    let Details { entry, link, .. } = details;
    let kind = match link.as_ref().and_then(|(_, kind)| *kind).unwrap_or(entry.kind) {
        EntryKind::File => "FILE_TYPE_FILE",
        EntryKind::Folder => "FILE_TYPE_DIRECTORY",
        EntryKind::Link => "FILE_TYPE_SYMLINK",
        EntryKind::Other => "FILE_TYPE_UNSPECIFIED",
    };
    let sort = match entry.kind {
        EntryKind::Folder => 'd',
        EntryKind::Link => 'L',
        EntryKind::File | EntryKind::Other => '-',
    };
    let bits = "rwxrwxrwx".chars().enumerate();
    let bits =
        bits.map(|(index, letter)| if entry.mode & (0o400 >> index) == 0 { '-' } else { letter });
    json!({
        "name": entry.name,
        "type": kind,
        "path": details.path,
        "size": entry.size.to_string(),
        "mode": entry.mode & 0o777,
        "permissions": once(sort).chain(bits).collect::<String>(),
        "owner": details.owner,
        "group": details.group,
        "modifiedTime": entry.modified_at,
        "isSymlink": link.is_some(),
        "symlinkTarget": link.as_ref().map(|(target, _)| target),
        "metadata": metadata(details),
    })
}

//! Snapshots, which are templates. They hold files and no processes.

use axum::{
    Extension, Json,
    extract::{Path, State},
    http::StatusCode,
};
use sablon_accounts::Caller;
use sablon_protocol::api::{NewTemplate, Template};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Named, records::BASE_TEMPLATE};
use crate::{
    Shared,
    extract::JsonBody,
    refusal::{Answer, unsupported},
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NewSnapshot {
    name: Option<String>,
    memory: Option<bool>,
}

pub(super) fn describe(template: &Template) -> Value {
    json!({ "snapshotID": template.id, "names": template.name.as_slice() })
}

pub(super) async fn create(
    State(door): State<Shared>,
    Extension(caller): Extension<Caller>,
    Named(project): Named,
    JsonBody(NewSnapshot { name, memory }): JsonBody<NewSnapshot>,
) -> Answer<(StatusCode, Json<Value>)> {
    if memory == Some(true) {
        return Err(unsupported("snapshots of memory").into());
    }
    let new = NewTemplate { name, project: Some(project.id().to_string()), image: None };
    Ok((StatusCode::CREATED, Json(describe(&door.projects.add_template(&caller, new).await?))))
}

pub(super) async fn remove(
    State(door): State<Shared>,
    Extension(caller): Extension<Caller>,
    Path(name): Path<String>,
) -> Answer<StatusCode> {
    door.projects.remove_template(&caller, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}

pub(super) async fn find(
    State(door): State<Shared>,
    Extension(caller): Extension<Caller>,
    Path(name): Path<String>,
) -> Answer<Json<Value>> {
    let id = match door.projects.template(&caller, &name).await {
        Err(_) if name == BASE_TEMPLATE => name,
        found => found?.id.to_string(),
    };
    Ok(Json(json!({ "templateID": id, "public": false })))
}

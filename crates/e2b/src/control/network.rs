//! E2B's network options. Any that is not named here is refused.

use axum::{extract::State, http::StatusCode};
use sablon_protocol::{
    Destination, Result,
    api::{Outbound, ProjectChanges},
};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::Named;
use crate::{
    Shared,
    extract::JsonBody,
    refusal::{Answer, unsupported},
};

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Network {
    pub(super) allow_public_traffic: Option<bool>,
    allow_out: Option<Vec<Destination>>,
    deny_out: Option<Vec<Destination>>,
    #[serde(rename = "allow_internet_access")]
    allow_internet_access: Option<bool>,
    #[serde(flatten)]
    others: Map<String, Value>,
}

impl Network {
    pub(super) fn outbound(self, allow_internet_access: Option<bool>) -> Result<Outbound> {
        let asks_for_nothing = |name: &str, value: &Value| match value {
            Value::Bool(true) => name == "exposeLocalhostPorts",
            Value::Array(items) => items.is_empty(),
            Value::Object(fields) => fields.is_empty(),
            other => other.is_null(),
        };
        if let Some((name, _)) = self.others.iter().find(|(name, it)| !asks_for_nothing(name, it)) {
            return Err(unsupported(&format!("the network option `{name:.80}`")));
        }
        let mut deny = self.deny_out.unwrap_or_default();
        let is_closed = allow_internet_access.or(self.allow_internet_access) == Some(false);
        if is_closed && !deny.contains(&Destination::everything()) {
            deny.push(Destination::everything());
        }
        Ok(Outbound { allow: self.allow_out.unwrap_or_default(), deny })
    }
}

pub(super) async fn update(
    State(door): State<Shared>,
    Named(mut project): Named,
    JsonBody(network): JsonBody<Network>,
) -> Answer<StatusCode> {
    if network.allow_public_traffic.is_some() {
        return Err(unsupported("changing `allowPublicTraffic` after creation").into());
    }
    let changes = ProjectChanges { outbound: Some(network.outbound(None)?), ..Default::default() };
    door.projects.change(&mut project, changes).await?;
    Ok(StatusCode::NO_CONTENT)
}

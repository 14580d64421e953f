//! Lists of sandboxes and snapshots, filtered and in pages.

use axum::{
    Extension, Json,
    extract::State,
    response::{AppendHeaders, IntoResponse, Response},
};
use jiff::Timestamp;
use percent_encoding::percent_decode_str;
use sablon_accounts::Caller;
use sablon_protocol::{
    Id,
    api::{Operation, ProjectKind},
};
use serde::Deserialize;
use serde_json::Value;
use url::form_urlencoded;

use super::{
    records::{self, is_running, template_of},
    snapshots,
};
use crate::{
    Shared,
    extract::Query,
    refusal::{Answer, invalid},
};

const PAGE: usize = 100;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Paging {
    limit: Option<usize>,
    next_token: Option<String>,
    #[serde(default)]
    order: Order,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Order {
    Asc,
    #[default]
    Desc,
}

impl Paging {
    /// A token is the last item's place in the order, so it outlives that item.
    fn page<T>(
        self,
        items: Vec<T>,
        identify: impl Fn(&T) -> (Timestamp, &Id),
        describe: impl Fn(&T) -> Value,
    ) -> Answer<Response> {
        let limit = Some(self.limit.unwrap_or(PAGE)).filter(|limit| *limit > 0);
        let limit = limit.ok_or(invalid("`limit` must be at least 1."))?.min(PAGE);
        let place = |item: &T| {
            let (at, id) = identify(item);
            format!("{:015}{id}", at.as_millisecond())
        };
        let before =
            |a: &String, b: &String| if self.order == Order::Asc { a.cmp(b) } else { b.cmp(a) };
        let mut items: Vec<_> = items.iter().map(|item| (place(item), item)).collect();
        items.retain(|(place, _)| self.next_token.iter().all(|last| before(last, place).is_lt()));
        items.sort_by(|a, b| before(&a.0, &b.0));
        let next = (items.len() > limit).then(|| ("x-next-token", items[limit - 1].0.clone()));
        let page: Vec<_> = items.iter().take(limit).map(|(_, item)| describe(item)).collect();
        Ok((AppendHeaders(next), Json(page)).into_response())
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SandboxFilter {
    /// A query string of its own, whose names and values are encoded once more.
    #[serde(default)]
    metadata: String,
    state: Option<String>,
    started_after: Option<Timestamp>,
    template: Option<String>,
}

pub(super) async fn sandboxes(
    State(door): State<Shared>,
    Extension(caller): Extension<Caller>,
    Query(filter): Query<SandboxFilter>,
    Query(paging): Query<Paging>,
) -> Answer<Response> {
    let states: Vec<_> = filter.state.as_deref().unwrap_or("running,paused").split(',').collect();
    if let Some(state) = states.iter().find(|state| !["running", "paused"].contains(state)) {
        return Err(invalid(format!("{state:.80?} is not a state: use running or paused.")).into());
    }
    let decode = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let labels = form_urlencoded::parse(filter.metadata.as_bytes());
    let labels: Vec<_> = labels.map(|(name, value)| (decode(&name), decode(&value))).collect();

    let mut all = door.projects.of_kind(&caller, ProjectKind::E2b).await?;
    all.retain(|project| {
        let (sandbox, (template, alias)) = (&project.sandbox, template_of(&project.sandbox));
        sandbox.latest.status.operation != Some(Operation::Deleting)
            && states.contains(&if is_running(sandbox) { "running" } else { "paused" })
            && labels.iter().all(|(name, value)| project.labels.get(name) == Some(value))
            && filter.started_after.is_none_or(|after| project.created_at >= after)
            && filter.template.as_deref().is_none_or(|it| it == template || Some(it) == alias)
    });
    paging.page(all, |it| (it.created_at, &it.id), |it| records::describe(&door, it))
}

#[derive(Deserialize)]
pub(super) struct SnapshotFilter {
    #[serde(rename = "sandboxID")]
    sandbox: Option<String>,
    name: Option<String>,
}

pub(super) async fn snapshots(
    State(door): State<Shared>,
    Extension(caller): Extension<Caller>,
    Query(filter): Query<SnapshotFilter>,
    Query(paging): Query<Paging>,
) -> Answer<Response> {
    let mut all = door.projects.templates(&caller).await?;
    all.retain(|template| {
        let is_called =
            |name: &str| template.name.as_deref() == Some(name) || template.id.as_str() == name;
        let is_of = |source: &Id| filter.sandbox.as_deref().is_none_or(|it| it == source.as_str());
        template.project.as_ref().is_some_and(is_of) && filter.name.as_deref().is_none_or(is_called)
    });
    paging.page(all, |it| (it.created_at, &it.id), snapshots::describe)
}

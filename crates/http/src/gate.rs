//! Every route but those for signing in is behind this: it identifies the caller, holds them to
//! what the operation needs, tells the audit log, and ends a stream when their right to it does.

use std::{collections::HashMap, sync::Arc};

use axum::{
    RequestExt,
    body::{Body, Bytes, HttpBody},
    extract::{MatchedPath, RawPathParams, Request, State},
    http::{HeaderMap, Method},
    middleware::Next,
    response::{IntoResponse, Response},
};
use futures::{Stream, StreamExt};
use sablon_accounts::{Caller, Identity, Whereabouts};
use sablon_protocol::{
    Result,
    api::{KeyKind, Role, TEAM_HEADER},
};

use crate::{
    Shared,
    auth::identify,
    extract::text_header,
    needs::Need,
    openapi::{Document, PREFIX, operations},
    problem::{Answer, Problem},
    wrong_method,
};

/// On a response, it says what was made or changed better than the path does.
#[derive(Clone)]
pub(crate) struct Concerning(pub(crate) String);

pub(crate) struct Gate {
    core: Shared,
    /// For each path, each method with its operation's name.
    operations: HashMap<String, Vec<(Method, String, Need)>>,
}

impl Gate {
    pub(crate) fn new(core: Shared, mut routes: Document) -> Arc<Self> {
        let mut by_path = HashMap::<_, Vec<_>>::new();
        for (method, path, operation) in operations(&mut routes) {
            let name = operation.operation_id.take().unwrap_or_default();
            let need = Need::of(&method, path, &name);
            by_path.entry([PREFIX, path].concat()).or_default().push((method, name, need));
        }
        Arc::new(Self { core, operations: by_path })
    }

    fn operation(&self, method: &Method, route: &str) -> Option<(&str, Need)> {
        let method = if method == Method::HEAD { &Method::GET } else { method };
        let (_, name, need) = self.operations.get(route)?.iter().find(|it| it.0 == method)?;
        Some((name, *need))
    }
}

pub(crate) async fn guard_api(
    State(gate): State<Arc<Gate>>,
    route: MatchedPath,
    mut request: Request,
    next: Next,
) -> Answer<Response> {
    let Some((name, need)) = gate.operation(request.method(), route.as_str()) else {
        return Err(wrong_method(request.method().clone()).await);
    };
    let identity = identify(&gate.core, need.doors, &mut request).await?;
    let caller = match need.role {
        Some(_) => Some(place(&identity, &mut request).await?),
        None => None,
    };
    let permitted = caller.iter().zip(need.role).try_for_each(|(caller, role)| {
        caller.require(role)?;
        if need.whole_team { caller.require_whole_team() } else { Ok(()) }
    });
    let team = caller.as_ref().filter(|_| need.role < Some(Role::Operator)).map(Caller::owner);
    // By its route, a refusal is one entry however its path is varied.
    let target =
        if permitted.is_ok() { request.uri().path() } else { &route.as_str()[PREFIX.len()..] };
    let deed =
        (need.is_audited || permitted.is_err()).then(|| identity.deed(team, name, target.into()));

    request.extensions_mut().insert(identity);
    let response = match permitted {
        Ok(()) => run_as(caller, request, next).await,
        Err(refusal) => Problem::from(refusal).into_response(),
    };
    if let Some(mut deed) = deed {
        if let Some(Concerning(what)) = response.extensions().get() {
            deed.concerns(what.clone());
        }
        deed.end(response.status().as_u16());
        let is_about_projects = route.as_str()[PREFIX.len()..].starts_with("/projects");
        if !is_about_projects && response.status().is_success() {
            gate.core.accounts.flush_audit().await;
        }
    }
    Ok(response)
}

/// Each tool says what it needs.
pub(crate) async fn guard_mcp(
    State(core): State<Shared>,
    mut request: Request,
    next: Next,
) -> Answer<Response> {
    let identity = identify(&core, &[KeyKind::Api], &mut request).await?;
    let caller = place(&identity, &mut request).await?;
    Ok(run_as(Some(caller), request, next).await)
}

async fn place(identity: &Identity, request: &mut Request) -> Result<Caller> {
    let path = request.extract_parts::<RawPathParams>().await.ok();
    let project = path.iter().flatten().find_map(|(name, it)| (name == "project").then_some(it));
    let team = team_named(request.headers())?;
    identity.acting(Whereabouts { team: team.as_deref(), project }).await
}

/// A header is ASCII, so a name that is not comes percent-encoded.
pub(crate) fn team_named(headers: &HeaderMap) -> Result<Option<String>> {
    let name = text_header(headers, TEAM_HEADER)?.filter(|name| !name.is_empty());
    Ok(name.map(|name| percent_encoding::percent_decode_str(name).decode_utf8_lossy().into()))
}

async fn run_as(caller: Option<Caller>, mut request: Request, next: Next) -> Response {
    let Some(caller) = caller else { return next.run(request).await };
    request.extensions_mut().insert(caller.clone());
    let response = next.run(request).await;
    if caller.pass().is_none() || response.body().size_hint().exact().is_some() {
        return response;
    }
    response.map(|body| Body::from_stream(until_lapse(caller, body)))
}

/// It ends in an error, so that no part of a download is taken for the whole.
fn until_lapse(caller: Caller, body: Body) -> impl Stream<Item = Result<Bytes, axum::Error>> {
    let mut body = body.into_data_stream().take_until(Box::pin(caller.lapse()));
    async_stream::stream! {
        while let Some(part) = body.next().await {
            yield part;
        }
        if body.take_result().is_some() {
            yield Err(axum::Error::new("the caller's access has ended"));
        }
    }
}

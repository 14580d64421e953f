//! The conversation with the assistant, and the model behind it.

use axum::{
    Json,
    extract::State,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
};
use futures::{Stream, StreamExt};
use sablon_protocol::api::{ModelChoice, NewMessage, NewModel, Page, Turn, TurnEvent};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{Binary, Routes, event, event_stream};
use crate::{
    Shared,
    extract::{JsonBody, Named, Path, Query, accepts},
    problem::Answer,
};

/// Room for a message's images.
const LARGEST_MESSAGE: usize = 24 << 20;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(send_message, list_turns, clear_conversation))
        .routes(routes!(follow_turns))
        .routes(routes!(stop_turn))
        .routes(routes!(get_message_image))
        .routes(routes!(get_model, connect_model, disconnect_model))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Sending {
    /// With `false`, the answer is 202 as soon as the turn has begun.
    wait: Option<bool>,
}

/// Send the assistant a message
///
/// It answers with the turn once that has ended, however it ended. With
/// `Accept: text/event-stream` the turn comes as it happens. It goes on if the client goes away.
#[utoipa::path(post, path = "/projects/{project}/messages", params(Sending),
    request_body = NewMessage, responses((status = 202), (status = 200,
    content((Turn = "application/json"), (TurnEvent = "text/event-stream")))))]
async fn send_message(
    State(core): State<Shared>,
    Named(project): Named,
    Query(Sending { wait }): Query<Sending>,
    headers: HeaderMap,
    JsonBody(message): JsonBody<NewMessage, LARGEST_MESSAGE>,
) -> Answer<Response> {
    let turn = core.assistant.send(project, message).await?;
    Ok(match wait {
        Some(false) => StatusCode::ACCEPTED.into_response(),
        _ if accepts(&headers, "text/event-stream") => turn_events(turn.events()),
        _ => Json(turn.ended().await).into_response(),
    })
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Paging {
    /// The `next` of the page before.
    after: Option<u64>,
    /// From 1 to 100; 20 by default.
    limit: Option<u32>,
}

/// List the conversation's turns, the newest first
#[utoipa::path(get, path = "/projects/{project}/messages", params(Paging),
    responses((status = 200, body = Page<Turn>)))]
async fn list_turns(
    State(core): State<Shared>,
    Named(project): Named,
    Query(paging): Query<Paging>,
) -> Answer<Json<Page<Turn>>> {
    Ok(Json(core.assistant.turns(&project, paging.after, paging.limit).await?))
}

/// Forget the conversation, and keep the files
#[utoipa::path(delete, path = "/projects/{project}/messages", responses((status = 204)))]
async fn clear_conversation(
    State(core): State<Shared>,
    Named(project): Named,
) -> Answer<StatusCode> {
    core.assistant.clear(&project).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Follow the conversation, from its latest turn
#[utoipa::path(get, path = "/projects/{project}/messages/events",
    responses((status = 200, body = TurnEvent, content_type = "text/event-stream")))]
async fn follow_turns(State(core): State<Shared>, Named(project): Named) -> Answer<Response> {
    Ok(turn_events(core.assistant.follow(&project).await?))
}

/// Stop the turn that is running
#[utoipa::path(post, path = "/projects/{project}/messages/stop",
    responses((status = 200, body = Turn)))]
async fn stop_turn(State(core): State<Shared>, Named(project): Named) -> Answer<Json<Turn>> {
    Ok(Json(core.assistant.stop(&project).await?))
}

#[derive(Deserialize)]
struct ImagePath {
    turn: u64,
    index: usize,
}

/// Get an image that came with a message, counting from 0
#[utoipa::path(get, path = "/projects/{project}/messages/{turn}/images/{index}",
    responses((status = 200, body = Binary, content_type = "image/*")))]
async fn get_message_image(
    State(core): State<Shared>,
    Named(project): Named,
    Path(path): Path<ImagePath>,
) -> Answer<Response> {
    let (kind, bytes) = core.assistant.image(&project, path.turn, path.index).await?;
    let headers = [(header::CONTENT_TYPE, &*kind), (header::X_CONTENT_TYPE_OPTIONS, "nosniff")];
    Ok((headers, bytes).into_response())
}

/// Show the assistant's model
#[utoipa::path(get, path = "/model", responses((status = 200, body = ModelChoice)))]
async fn get_model(State(core): State<Shared>) -> Json<ModelChoice> {
    Json(core.assistant.models.choice())
}

/// Connect a model, once it has answered a trial
#[utoipa::path(put, path = "/model", request_body = NewModel,
    responses((status = 200, body = ModelChoice)))]
async fn connect_model(
    State(core): State<Shared>,
    JsonBody(model): JsonBody<NewModel>,
) -> Answer<Json<ModelChoice>> {
    Ok(Json(core.assistant.models.connect(model).await?))
}

/// Disconnect the model, and forget its key
#[utoipa::path(delete, path = "/model", responses((status = 200, body = ModelChoice)))]
async fn disconnect_model(State(core): State<Shared>) -> Answer<Json<ModelChoice>> {
    Ok(Json(core.assistant.models.disconnect().await?))
}

fn turn_events(news: impl Stream<Item = TurnEvent> + Send + 'static) -> Response {
    event_stream(news.map(|news| event(news.name(), &news)))
}

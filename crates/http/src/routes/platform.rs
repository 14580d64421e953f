//! What belongs to no project: the image and the starters.

use std::io;

use axum::{Json, body::Body, extract::State};
use futures::TryStreamExt;
use sablon_protocol::{
    api::{Image, ImageReference, Page, Role},
    machine::Starter,
};
use tokio_util::io::StreamReader;
use utoipa_axum::routes;

use super::{Binary, Routes};
use crate::{
    Shared,
    extract::{JsonBody, upload},
    problem::Answer,
};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_image, pull_image, reset_image))
        .routes(routes!(load_image))
        .routes(routes!(list_starters))
}

/// Show the image that new containers are made from
#[utoipa::path(get, path = "/image", responses((status = 200, body = Image)))]
async fn get_image(State(core): State<Shared>) -> Json<Image> {
    Json(core.sandboxes.images().current())
}

/// Pull an image, and make new containers from it
#[utoipa::path(put, path = "/image", request_body = ImageReference,
    responses((status = 200, body = Image)))]
async fn pull_image(
    State(core): State<Shared>,
    JsonBody(image): JsonBody<ImageReference>,
) -> Answer<Json<Image>> {
    let images = core.sandboxes.images();
    Ok(Json(images.choose(Some(images.pull(&image.reference, Role::Operator).await?)).await?))
}

/// Upload a tar of an OCI layout, and make new containers from it
#[utoipa::path(put, path = "/image/layout",
    request_body(content = Binary, content_type = "application/x-tar"),
    responses((status = 200, body = Image)))]
async fn load_image(State(core): State<Shared>, body: Body) -> Answer<Json<Image>> {
    let (images, tar) = (core.sandboxes.images(), upload(body).map_err(io::Error::other));
    Ok(Json(images.choose(Some(images.load(StreamReader::new(tar)).await?)).await?))
}

/// Go back to the default image
#[utoipa::path(delete, path = "/image", responses((status = 200, body = Image)))]
async fn reset_image(State(core): State<Shared>) -> Answer<Json<Image>> {
    Ok(Json(core.sandboxes.images().choose(None).await?))
}

/// List the starters
#[utoipa::path(get, path = "/starters", responses((status = 200, body = Page<Starter>)))]
async fn list_starters(State(core): State<Shared>) -> Json<Page<Starter>> {
    Json(core.sandboxes.starters().to_vec().into())
}

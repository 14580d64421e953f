//! `/files`: downloads, and uploads as a form or as plain bytes.

use std::{
    io,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use async_compression::tokio::bufread::GzipDecoder;
use async_stream::stream;
use axum::{
    Extension, Json,
    body::{Body, Bytes},
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
};
use futures::{Stream, StreamExt, TryStreamExt, stream::BoxStream};
use multer::Multipart;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use sablon_protocol::{
    Code, Error, Result,
    anywhere::{Attributes, Location},
};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio_util::io::{ReaderStream, StreamReader};

use super::{
    Admitted, DEFAULT_USER, Inside,
    filesystem::{METADATA, metadata},
};
use crate::{
    extract::{self, Query},
    refusal::{Answer, invalid, unsupported},
};

/// What ext4 has room for, with their names.
const MAX_METADATA_BYTES: usize = 3 << 10;

#[derive(Deserialize)]
pub(super) struct Target {
    path: Option<String>,
    username: Option<String>,
}

impl Target {
    /// The path in the URL wins, since that is the one that is signed.
    fn locate(&self, otherwise: Option<&str>) -> Result<Location> {
        let path = self.path.as_deref().filter(|path| !path.is_empty()).or(otherwise);
        let user = self.username.as_deref().filter(|user| !user.is_empty());
        let path = path.ok_or_else(|| invalid("Give the file's `path`."))?;
        Ok(Location { user: user.unwrap_or(DEFAULT_USER).into(), path: path.into() })
    }
}

pub(super) async fn download(
    Extension(inside): Inside,
    Query(target): Query<Target>,
) -> Answer<Response> {
    let at = target.locate(None)?;
    let name =
        utf8_percent_encode(at.path.rsplit('/').next().unwrap_or_default(), NON_ALPHANUMERIC);
    // It may be served from the Studio's origin, where no browser must ever show it.
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream".into()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename*=UTF-8''{name}")),
        (header::CONTENT_SECURITY_POLICY, "sandbox".into()),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff".into()),
    ];
    let mut chunks = inside.sandbox.read_at(at).await?.boxed();
    // Left to itself, a download would resume a sandbox that is paused under it.
    let body = stream! {
        loop {
            tokio::select! {
                biased;
                () = inside.interruption() => break yield Err(Code::Interrupted.because("paused")),
                chunk = chunks.next() => match chunk {
                    Some(chunk) => yield chunk,
                    None => break,
                },
            }
        }
    };
    Ok((headers, Body::from_stream(body)).into_response())
}

pub(super) async fn upload(
    Extension(inside): Inside,
    Query(target): Query<Target>,
    headers: HeaderMap,
    body: Body,
) -> Answer<Json<Vec<Value>>> {
    let (attributes, body) = (attributes_in(&headers)?, decoded(&headers, body)?);
    let size = extract::header(&headers, "content-length").and_then(|it| it.parse().ok());
    let upload = Upload { inside, attributes, announced_size: size.unwrap_or(0) };
    let content_type = extract::header(&headers, "content-type").unwrap_or_default();
    let Ok(boundary) = multer::parse_boundary(content_type) else {
        return Ok(Json(vec![upload.write(target.locate(None)?, body.map_err(cut_off)).await?]));
    };
    let held = AtomicUsize::new(0);
    let (mut form, mut written) = (Multipart::new(paced(body, &held), boundary), Vec::new());
    while let Some(part) = form.next_field().await.map_err(cut_off)? {
        if part.name() == Some("file") {
            if target.path.is_some() && !written.is_empty() {
                return Err(invalid("With `path`, a form holds one file.").into());
            }
            let at = target.locate(part.file_name())?;
            let part = part.inspect(|_| held.store(0, Relaxed));
            written.push(upload.write(at, part.map_err(cut_off)).await?);
        }
    }
    Ok(Json(written))
}

/// The form's parser takes all that is ready, and keeps whatever is not yet part of a file.
fn paced<'a>(
    mut body: BoxStream<'a, io::Result<Bytes>>,
    held: &'a AtomicUsize,
) -> impl Stream<Item = io::Result<Bytes>> + 'a {
    async_stream::try_stream! {
        while let Some(chunk) = body.try_next().await? {
            if held.fetch_add(chunk.len(), Relaxed) > 16 << 20 {
                Err(io::Error::other("16 MiB of the form belong to no file"))?;
            }
            yield chunk;
            tokio::task::yield_now().await;
        }
    }
}

struct Upload {
    inside: Admitted,
    attributes: Attributes,
    announced_size: u64,
}

impl Upload {
    async fn write(
        &self,
        at: Location,
        body: impl Stream<Item = Result<Bytes>> + Unpin,
    ) -> Result<Value> {
        let attributes = self.attributes.clone();
        let file = self.inside.sandbox.write_at(at, attributes, self.announced_size, body).await?;
        Ok(
            json!({ "name": file.entry.name, "type": "file", "path": file.path, "metadata": metadata(&file) }),
        )
    }
}

fn decoded(headers: &HeaderMap, body: Body) -> Result<BoxStream<'static, io::Result<Bytes>>> {
    let bytes = body.into_data_stream().map_err(io::Error::other);
    match extract::header(headers, "content-encoding") {
        None | Some("identity") => Ok(bytes.boxed()),
        Some("gzip") => {
            let mut plain = GzipDecoder::new(StreamReader::new(bytes));
            plain.multiple_members(true);
            Ok(ReaderStream::with_capacity(plain, 256 << 10).boxed())
        }
        Some(other) => Err(unsupported(&format!("the encoding {other:.80?}"))),
    }
}

fn attributes_in(headers: &HeaderMap) -> Result<Attributes> {
    let attribute = |(name, value): (&header::HeaderName, &header::HeaderValue)| {
        let name = [METADATA, name.as_str().strip_prefix("x-metadata-")?].concat();
        Some((name, String::from_utf8_lossy(value.as_bytes()).into_owned()))
    };
    let attributes: Attributes = headers.iter().filter_map(attribute).collect();
    let bytes: usize = attributes.iter().map(|(name, value)| name.len() + value.len()).sum();
    (bytes <= MAX_METADATA_BYTES)
        .then_some(attributes)
        .ok_or_else(|| invalid("A file's metadata is at most 3 KiB."))
}

fn cut_off(error: impl std::error::Error) -> Error {
    let cause = error.source().unwrap_or(&error);
    invalid(format!("The upload was cut off, or is malformed: {cause}."))
}

//! Extractors whose refusals are problems that name the cause.

use axum::{
    body::{Body, Bytes},
    extract::{
        self, DefaultBodyLimit, FromRequest, FromRequestParts, Request, WebSocketUpgrade,
        ws::WebSocket,
    },
    http::{HeaderMap, StatusCode, header, request::Parts},
    response::Response,
};
use futures::{Stream, TryStreamExt, future::OptionFuture};
use sablon_accounts::Caller;
use sablon_projects::Project;
use sablon_protocol::{Code, Error, OrInternal, Result};
use serde::{Deserialize, de::DeserializeOwned};

use crate::{
    Shared,
    problem::{Answer, Problem},
};

pub(crate) const MAX_JSON_BYTES: usize = 2 << 20;

fn invalid(why: impl Into<String>) -> Error {
    Code::InvalidRequest.because(why)
}

/// A JSON body, whatever type it is labelled with. No body at all reads as `{}`.
pub(crate) struct JsonBody<T, const MAX: usize = MAX_JSON_BYTES>(pub(crate) T);

impl<T: DeserializeOwned, S: Sync + Send, const MAX: usize> FromRequest<S> for JsonBody<T, MAX> {
    type Rejection = Problem;

    async fn from_request(mut request: Request, state: &S) -> Answer<Self> {
        DefaultBodyLimit::max(MAX).apply(&mut request);
        let body = Bytes::from_request(request, state).await.map_err(|refusal| {
            match refusal.status() {
                StatusCode::PAYLOAD_TOO_LARGE => Code::TooLarge.because(format!(
                    "A JSON body is at most {} MiB. Send anything larger as a file.",
                    MAX >> 20
                )),
                _ => invalid(refusal.body_text()),
            }
        })?;
        Ok(Self(parse_json(if body.is_empty() { b"{}" } else { &body })?))
    }
}

pub(crate) fn parse_json<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    let mut reader = serde_json::Deserializer::from_slice(json);
    let bad = |why: String| invalid(format!("The JSON is not valid: {why:.400}"));
    let value =
        serde_path_to_error::deserialize(&mut reader).map_err(|why| bad(why.to_string()))?;
    reader.end().map_err(|why| bad(why.to_string()))?;
    Ok(value)
}

macro_rules! refusing_with_a_problem {
    ($name:ident) => {
        pub(crate) struct $name<T>(pub(crate) T);

        impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for $name<T> {
            type Rejection = Problem;

            async fn from_request_parts(parts: &mut Parts, state: &S) -> Answer<Self> {
                match extract::$name::from_request_parts(parts, state).await {
                    Ok(theirs) => Ok(Self(theirs.0)),
                    Err(refusal) => Err(invalid(refusal.body_text()).into()),
                }
            }
        }
    };
}

refusing_with_a_problem!(Path);
refusing_with_a_problem!(Query);

/// A WebSocket that is closed when its caller's access ends.
pub(crate) struct Upgrade(WebSocketUpgrade, Option<Caller>);

impl<S: Send + Sync> FromRequestParts<S> for Upgrade {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Answer<Self> {
        let upgrade = WebSocketUpgrade::from_request_parts(parts, state).await;
        let upgrade = upgrade.map_err(|refusal| invalid(refusal.body_text()))?;
        Ok(Self(upgrade.max_message_size(MAX_JSON_BYTES), parts.extensions.get().cloned()))
    }
}

impl Upgrade {
    pub(crate) fn speaking(self, protocol: &'static str) -> Self {
        Self(self.0.protocols([protocol]), self.1)
    }

    pub(crate) fn on_upgrade<F: Future<Output = ()> + Send + 'static>(
        self,
        serve: impl FnOnce(WebSocket) -> F + Send + 'static,
    ) -> Response {
        self.0.on_upgrade(async move |socket| {
            tokio::select! {
                () = serve(socket) => {}
                Some(()) = OptionFuture::from(self.1.map(Caller::lapse)) => {}
            }
        })
    }
}

/// The caller's project that `{project}` in the path names.
pub(crate) struct Named(pub(crate) Project);

impl FromRequestParts<Shared> for Named {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, core: &Shared) -> Answer<Self> {
        #[derive(Deserialize)]
        struct Names {
            project: String,
        }
        let Path(Names { project }) = Path::from_request_parts(parts, core).await?;
        let caller = parts.extensions.get::<Caller>().ok_or("no caller").or_internal("routing")?;
        Ok(Self(core.projects.find(caller, &project).await?))
    }
}

pub(crate) fn text_header<'a>(headers: &'a HeaderMap, name: &str) -> Result<Option<&'a str>> {
    let text = headers.get(name).map(|value| value.to_str()).transpose();
    text.map_err(|_| invalid(format!("The header {name} must be plain ASCII.")))
}

pub(crate) fn accepts(headers: &HeaderMap, media_type: &str) -> bool {
    let accept = headers.get(header::ACCEPT).and_then(|accept| accept.to_str().ok());
    accept.is_some_and(|accept| accept.contains(media_type))
}

pub(crate) fn upload(body: Body) -> impl Stream<Item = Result<Bytes>> + Unpin {
    body.into_data_stream().map_err(|cause| invalid(format!("The upload was cut off: {cause}.")))
}

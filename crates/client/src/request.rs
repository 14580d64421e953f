//! Sending one request, and reading its answer as JSON, bytes, events or a WebSocket.

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, future::ready};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::{Method, RequestBuilder, Response, StatusCode, Upgraded, header};
use sablon_protocol::api::{Page, Problem, TEAM_HEADER};
use serde::de::DeserializeOwned;
use sse_stream::SseByteStream;
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{handshake::client::generate_key, protocol::Role},
};

use crate::{Client, Error, Result, Stream, error::root_cause};

pub(crate) type Socket = WebSocketStream<Upgraded>;

impl Client {
    /// A request with the token, to a path under `/api/v1` that is already encoded.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("{}/api/v1{path}", self.url));
        self.team
            .iter()
            .fold(request.bearer_auth(&self.token), |it, team| it.header(TEAM_HEADER, team))
    }
}

/// Encodes a name, or a whole file path, as one segment of a URL. URL parsers resolve `..` between
/// slashes, even as `%2E%2E`, which would turn a request into one for another route.
pub(crate) fn segment(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    match text {
        "." | ".." => format!("{text}%2F"),
        _ => utf8_percent_encode(text, RESERVED).to_string(),
    }
}

/// Sends the request, and turns any answer but success into an error.
pub(crate) async fn send(request: RequestBuilder) -> Result<Response> {
    let response = request.send().await.map_err(|error| match error.url() {
        Some(url) if error.is_connect() => Error::Unreachable {
            url: url.origin().ascii_serialization(),
            cause: root_cause(&error),
        },
        _ => Error::broken(error),
    })?;
    let status = response.status();
    if status.is_success() || status == StatusCode::SWITCHING_PROTOCOLS {
        return Ok(response);
    }
    let origin = response.url().origin().ascii_serialization();
    Err(match response.json().await {
        Ok(Problem { code, detail, .. }) => Error::Problem { code, detail },
        Err(_) => Error::Broken(format!("{origin} answered {status}, and may not be Sablon")),
    })
}

pub(crate) async fn done(request: RequestBuilder) -> Result<()> {
    send(request).await.map(drop)
}

pub(crate) async fn json<T: DeserializeOwned>(request: RequestBuilder) -> Result<T> {
    send(request).await?.json().await.map_err(Error::broken)
}

/// A list that always fits one page.
pub(crate) async fn items<T: DeserializeOwned>(request: RequestBuilder) -> Result<Vec<T>> {
    Ok(json::<Page<T>>(request).await?.items)
}

pub(crate) fn body(response: Response) -> Stream<Bytes> {
    response.bytes_stream().map_err(Error::broken).boxed()
}

pub(crate) fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(Error::broken)
}

/// Server-sent events, as `read` makes them from a name and data. It skips those that it does not
/// know, so that a later server can add some.
pub(crate) async fn events<T: Send + 'static>(
    request: RequestBuilder,
    read: fn(&str, &str) -> Option<Result<T>>,
) -> Result<Stream<T>> {
    let response = send(request.header(header::ACCEPT, "text/event-stream")).await?;
    let events = SseByteStream::new(response.bytes_stream()).map_err(Error::broken);
    Ok(events
        .try_filter_map(move |event| {
            ready(
                event.event.zip(event.data).and_then(|(name, data)| read(&name, &data)).transpose(),
            )
        })
        .boxed())
}

/// Upgrades through the HTTP client, so that sockets share its TLS, proxy and errors.
pub(crate) async fn socket(request: RequestBuilder) -> Result<Socket> {
    let request = request
        .header(header::CONNECTION, "upgrade")
        .header(header::UPGRADE, "websocket")
        .header(header::SEC_WEBSOCKET_VERSION, "13")
        .header(header::SEC_WEBSOCKET_KEY, generate_key());
    let connection = send(request).await?.upgrade().await.map_err(Error::broken)?;
    Ok(WebSocketStream::from_raw_socket(connection, Role::Client, None).await)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_text_changes_the_route() {
        let client = Client::new("http://127.0.0.1:1", "token").unwrap();
        for text in ["..", ".", "../..", "a/../../b", "%2e%2e", ".\t.", "..\\..", "a?b#c", "/é\n"]
        {
            let path = format!("/projects/shop/files/{}", segment(text));
            let request = client.request(Method::DELETE, &path).build().unwrap();
            let sent = request.url().path().strip_prefix("/api/v1/projects/shop/files/").unwrap();
            let decoded = percent_encoding::percent_decode_str(sent).decode_utf8().unwrap();
            assert_eq!(decoded.trim_end_matches('/'), text);
        }
    }
}

//! Takes connections, plain or with TLS, until it is told to stop.

use std::{io, mem, net::SocketAddr, pin::pin, time::Duration};

use async_stream::stream;
use axum::{Router, body::Body, extract::ConnectInfo, response::Response};
use futures::{StreamExt, TryFutureExt};
use http::{Method, Request};
use hyper::{
    body::Incoming,
    server::conn::{http1, http2},
    service::service_fn,
};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use sablon_tls::{Certificates, HTTP2};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::{TcpListener, TcpStream},
    time::sleep,
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tower::ServiceExt;

use crate::{Gateway, headers::text};

/// For a request's head, and so for an idle connection: longer than clients and proxies keep one.
const HEAD_PATIENCE: Duration = Duration::from_mins(2);
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(100);
/// Several times hyper's, so that an upload to an app that is waking holds up no other stream.
const CONNECTION_WINDOW: u32 = 8 << 20;
const LONGEST_HEAD: u32 = 256 << 10;

#[derive(Clone, Default)]
pub struct Serving {
    stopping: CancellationToken,
    connections: TaskTracker,
}

impl Serving {
    pub fn plain(&self, listener: TcpListener, routes: Router) {
        self.accept(listener, routes, |this, routes, stream, peer| {
            this.converse(routes, stream, peer, false)
        });
    }

    pub fn secure(
        &self,
        listener: TcpListener,
        routes: Router,
        keys: Certificates,
        gateway: Gateway,
    ) {
        self.accept(listener, routes, move |this, routes, stream, peer| {
            let (keys, gateway) = (keys.clone(), gateway.clone());
            async move {
                let handshake = keys.accept(stream, async move |name| gateway.serves(&name).await);
                if let Some(Ok(stream)) = this.stopping.run_until_cancelled(handshake).await {
                    let is_http2 = stream.get_ref().1.alpn_protocol() == Some(HTTP2);
                    this.converse(routes, stream, peer, is_http2).await;
                }
            }
        });
    }

    /// Stops accepting, cuts the streams that have no end, and waits for the other requests.
    /// Sockets are not waited for.
    pub async fn stop(&self) {
        self.stopping.cancel();
        self.connections.close();
        self.connections.wait().await;
    }

    fn accept<F: Future<Output = ()> + Send + 'static>(
        &self,
        listener: TcpListener,
        routes: Router,
        serve: impl Fn(Self, Router, TcpStream, SocketAddr) -> F + Send + 'static,
    ) {
        // Readies the routes once, and not at each request.
        let (this, routes) = (self.clone(), routes.with_state(()));
        self.connections.spawn(async move {
            while let Some(accepted) = this.stopping.run_until_cancelled(listener.accept()).await {
                let Ok((stream, peer)) = accepted else {
                    sleep(PAUSE_AFTER_ERROR).await;
                    continue;
                };
                _ = stream.set_nodelay(true);
                this.connections.spawn(serve(this.clone(), routes.clone(), stream, peer));
            }
        });
    }

    async fn converse(
        self,
        routes: Router,
        stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
        peer: SocketAddr,
        is_http2: bool,
    ) {
        let stopping = self.stopping.clone();
        let service = service_fn(move |mut request: Request<Incoming>| {
            request.extensions_mut().insert(ConnectInfo(peer));
            let (asked, stopping) = (Asked::by(&request), stopping.clone());
            routes.clone().oneshot(request).map_ok(move |it| asked.cut_if_endless(it, stopping))
        });
        // The two kinds of connection have the same methods, and no trait in common.
        macro_rules! drive {
            ($connection:expr) => {{
                let mut connection = pin!($connection);
                if self.stopping.run_until_cancelled(&mut connection).await.is_none() {
                    connection.as_mut().graceful_shutdown();
                    _ = connection.await;
                }
            }};
        }
        if is_http2 {
            // WebSockets are not offered here, so browsers open them over HTTP/1.1.
            let mut http = http2::Builder::new(TokioExecutor::new());
            http.initial_connection_window_size(CONNECTION_WINDOW)
                .max_header_list_size(LONGEST_HEAD);
            drive!(http.serve_connection(TokioIo::new(stream), service));
        } else {
            let mut http = http1::Builder::new();
            http.timer(TokioTimer::new()).header_read_timeout(HEAD_PATIENCE);
            drive!(http.serve_connection(TokioIo::new(stream), service).with_upgrades());
        }
    }
}

#[derive(Clone, Copy)]
struct Asked {
    reads: bool,
    follows: bool,
}

impl Asked {
    fn by(request: &Request<Incoming>) -> Self {
        let mut query = request.uri().query().unwrap_or_default().split('&');
        let follows =
            request.uri().path().starts_with("/api/") && query.any(|it| it == "follow=true");
        Self { reads: request.method() == Method::GET, follows }
    }

    /// Events that answer a POST tell of work that ends. E2B's streams last as long as a process.
    fn cut_if_endless(self, response: Response, stopping: CancellationToken) -> Response {
        let kind = text(response.headers(), "content-type").unwrap_or_default();
        let is_endless = self.follows
            || (self.reads && kind.contains("event-stream"))
            || kind == "application/connect+json";
        if is_endless && response.status().is_success() {
            response.map(|body| until(stopping, body))
        } else {
            response
        }
    }
}

/// It ends with an error, so that no reader takes what it has for the whole.
fn until(stopping: CancellationToken, body: Body) -> Body {
    let mut body = body.into_data_stream();
    Body::from_stream(stream! {
        while let Some(next) = stopping.run_until_cancelled(body.next()).await {
            let Some(chunk) = next else { return };
            yield chunk;
        }
        // To drop it would be to hang up, which ends the command behind it.
        mem::forget(body);
        yield Err(axum::Error::new(io::Error::from(io::ErrorKind::Interrupted)));
    })
}

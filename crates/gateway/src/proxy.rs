//! Carries an admitted request to its app, and the answer back, as streams.

use std::time::Duration;

use axum::{
    body::{Body, HttpBody},
    extract::Request,
    response::Response,
};
use futures::{StreamExt, future::OptionFuture};
use http::{HeaderValue, Method, StatusCode, Uri, Version, header};
use http_body_util::BodyExt;
use hyper::{body::Incoming, upgrade::OnUpgrade};
use hyper_util::rt::TokioIo;
use sablon_protocol::{Code, Result};
use sablon_sandboxes::{Guest, Sandbox};

use crate::{
    Site, Vouched,
    access::FRAMED_COOKIE,
    address::Target,
    from_app,
    headers::{leave_hop, text},
    presence::Presence,
    script::with_script,
    to_app,
    upstream::Pool,
    waiting::Patience,
};

pub(crate) struct Proxy {
    site: Site,
    pool: Pool,
}

impl Proxy {
    pub(crate) fn new(site: Site) -> Self {
        Self { site, pool: Pool::default() }
    }

    /// A socket or an event stream is closed at `lapse`.
    pub(crate) async fn forward(
        &self,
        sandbox: &Sandbox,
        target: &Target,
        mut request: Request,
        lapse: impl Future<Output = ()> + Send + 'static,
    ) -> Result<Response> {
        let (patience, presence) =
            (Patience::of(&request), Presence::of(&target.origin, request.headers()));
        let presence = if Vouched::lets_sleep(&request) { Presence::Absent } else { presence };
        let mut hold = (presence != Presence::Absent).then(|| sandbox.in_use());
        let is_page = patience != Patience::Program;
        if is_page {
            // A script cannot be added to a page that is compressed.
            request.headers_mut().remove(header::ACCEPT_ENCODING);
        }
        let is_framed = self.site.cookie(request.headers(), FRAMED_COOKIE).is_some();
        let client = begin_hop(&mut request);
        to_app::prepare(request.headers_mut(), &self.site, target);

        let port = target.address.port;
        let guest = patience.wait_for(presence.reach(sandbox));
        let sent = async { self.send(&guest.await?, port, patience, request).await };
        let response = match sent.await {
            Ok(Ok(response)) => response,
            Ok(Err(cause)) => {
                return Err(Code::NothingListening.because(format!(
                    "The program on port {port} gave no HTTP answer ({cause}). Its log may say why."
                )));
            }
            Err(obstacle) => return patience.give_up(sandbox, port, obstacle),
        };

        // What a page keeps open goes on long after the click that opened it.
        hold.take_if(|_| presence != Presence::Present && is_endless(&response, &client));
        let mut response = end_hop(response, client, hold, lapse);
        from_app::confine(response.headers_mut(), &self.site, target);
        if is_framed {
            from_app::partition_cookies(response.headers_mut());
        }
        Ok(if is_page { with_script(response) } else { response })
    }

    /// The outer error is about reaching the app, and the inner one about its answer.
    ///
    /// An app may close an idle connection just as we write to it, and we cannot tell whether it
    /// acted. So only a request that can be sent twice takes that chance. For any other the idle
    /// connection is closed, which frees an app that serves one at a time.
    pub(crate) async fn send(
        &self,
        guest: &Guest,
        port: u16,
        patience: Patience,
        request: Request,
    ) -> Result<hyper::Result<Response<Incoming>>> {
        if let Some(idle) = self.pool.take(guest, port)
            && let Some(copy) = copy_if_repeatable(&request)
            && let Ok(response) = idle.send(copy).await
        {
            return Ok(Ok(response));
        }
        let send_anew = async |request| -> Result<_> {
            let tunnel = patience.wait_for_app(guest, port).await?;
            Ok(self.pool.adopt(guest, port, tunnel).await?.send(request).await)
        };
        let copy = copy_if_repeatable(&request);
        match (send_anew(request).await?, copy) {
            // A server that is starting may listen for an instant, and drop whoever came.
            (Err(cause), Some(copy)) if !cause.is_parse() => {
                tokio::time::sleep(Duration::from_millis(100)).await;
                send_anew(copy).await
            }
            (answer, _) => Ok(answer),
        }
    }
}

/// Readies a request for its app. Gives the client's side of the upgrade that it asks for, if any.
pub(crate) fn begin_hop(request: &mut Request) -> Option<OnUpgrade> {
    let protocol = upgrade_asked(request);
    let client = protocol.is_some().then(|| hyper::upgrade::on(&mut *request));
    leave_hop(request.headers_mut(), protocol);
    *request.version_mut() = Version::HTTP_11;
    *request.uri_mut() = request.uri().path_and_query().cloned().map(Uri::from).unwrap_or_default();
    client
}

/// A socket or an event stream.
pub(crate) fn is_endless(response: &Response<Incoming>, client: &Option<OnUpgrade>) -> bool {
    client.is_some()
        || text(response.headers(), "content-type").is_some_and(|it| it.contains("event-stream"))
}

/// Readies an answer for its client. `hold` is kept until the answer or the socket ends.
pub(crate) fn end_hop(
    mut response: Response<Incoming>,
    client: Option<OnUpgrade>,
    hold: impl Send + 'static,
    lapse: impl Future<Output = ()> + Send + 'static,
) -> Response {
    let is_endless = is_endless(&response, &client);
    let (mut protocol, mut hold, mut lapse) = (None, Some(hold), is_endless.then_some(lapse));
    if let Some(client) = client.filter(|_| response.status() == StatusCode::SWITCHING_PROTOCOLS) {
        protocol = response.headers().get(header::UPGRADE).cloned();
        tokio::spawn(splice(client, hyper::upgrade::on(&mut response), hold.take(), lapse.take()));
    }
    leave_hop(response.headers_mut(), protocol);
    *response.version_mut() = Version::HTTP_11;
    response.map(|body| match lapse {
        Some(lapse) => Body::from_stream(holding(body, hold).into_data_stream().take_until(lapse)),
        None => holding(body, hold),
    })
}

fn upgrade_asked(request: &Request) -> Option<HeaderValue> {
    // Later requests inside HTTP/2 would reach the app unedited, with their tokens.
    request.headers().get(header::UPGRADE).filter(|protocol| *protocol != "h2c").cloned()
}

fn copy_if_repeatable(request: &Request) -> Option<Request> {
    let reads = matches!(*request.method(), Method::GET | Method::HEAD | Method::OPTIONS);
    (reads && request.body().is_end_stream()).then(|| {
        let mut copy = Request::default();
        *copy.method_mut() = request.method().clone();
        *copy.uri_mut() = request.uri().clone();
        *copy.headers_mut() = request.headers().clone();
        copy
    })
}

/// The hold lasts until the body has been sent, or its reader has gone.
fn holding(body: Incoming, hold: impl Send + 'static) -> Body {
    Body::new(body.map_frame(move |frame| {
        let _moved_in = &hold;
        frame
    }))
}

async fn splice(
    client: OnUpgrade,
    app: OnUpgrade,
    _hold: impl Send + 'static,
    lapse: Option<impl Future>,
) {
    if let Ok((client, app)) = tokio::try_join!(client, app) {
        let (mut client, mut app) = (TokioIo::new(client), TokioIo::new(app));
        // However one side ends, the other learns of it by being closed.
        tokio::select! {
            _ = tokio::io::copy_bidirectional(&mut client, &mut app) => {}
            Some(_) = OptionFuture::from(lapse) => {}
        }
    }
}

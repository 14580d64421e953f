//! HTTP connections to apps, through their guests' tunnels, kept for the next request.

use std::{collections::HashMap, sync::Arc, time::Duration};

use axum::{body::Body, extract::Request};
use http::Response;
use hyper::{
    body::Incoming,
    client::conn::http1::{self, SendRequest},
};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use sablon_protocol::{Id, OrInternal, Result};
use sablon_sandboxes::Guest;
use tokio::net::UnixStream;

/// The most idle connections to one port, and the longest that one is kept.
const MOST_IDLE: usize = 256;
const LONGEST_IDLE: Duration = Duration::from_secs(10);

/// A container and a port.
type Place = (Id, u16);

#[derive(Clone, Default)]
pub(crate) struct Pool(Arc<Mutex<HashMap<Place, Vec<SendRequest<Body>>>>>);

pub(crate) struct Connection {
    sender: SendRequest<Body>,
    place: Place,
    pool: Pool,
}

impl Pool {
    /// The connection that was used last. The app may be closing it at this very moment.
    pub(crate) fn take(&self, guest: &Guest, port: u16) -> Option<Connection> {
        let place = (guest.container().clone(), port);
        let mut places = self.0.lock();
        let idle = places.get_mut(&place)?;
        let sender = std::iter::from_fn(|| idle.pop()).find(SendRequest::is_ready)?;
        Some(Connection { sender, place, pool: self.clone() })
    }

    pub(crate) async fn adopt(
        &self,
        guest: &Guest,
        port: u16,
        tunnel: UnixStream,
    ) -> Result<Connection> {
        let handshake = http1::handshake(TokioIo::new(tunnel));
        let (sender, driver) = handshake.await.or_internal("speaking HTTP in a tunnel")?;
        tokio::spawn(driver.with_upgrades());
        Ok(Connection { sender, place: (guest.container().clone(), port), pool: self.clone() })
    }

    fn keep(&self, place: Place, sender: SendRequest<Body>) {
        let mut places = self.0.lock();
        let idle = places.entry(place).or_insert_with_key(|place| {
            tokio::spawn(self.clone().empty_later(place.clone()));
            Vec::new()
        });
        if idle.len() < MOST_IDLE {
            idle.push(sender);
        }
    }

    async fn empty_later(self, place: Place) {
        tokio::time::sleep(LONGEST_IDLE).await;
        self.0.lock().remove(&place);
    }
}

impl Connection {
    /// The connection goes back to its pool once both bodies have passed.
    pub(crate) async fn send(self, request: Request) -> hyper::Result<Response<Incoming>> {
        let Self { mut sender, place, pool } = self;
        let response = sender.send_request(request).await?;
        if sender.is_ready() {
            pool.keep(place, sender);
        } else {
            tokio::spawn(async move {
                if sender.ready().await.is_ok() {
                    pool.keep(place, sender);
                }
            });
        }
        Ok(response)
    }
}

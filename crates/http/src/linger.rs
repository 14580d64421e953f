//! Lets a client finish sending a body that has been refused. Most clients read the answer only
//! then, and would otherwise report a broken pipe in place of the reason.

use std::{
    mem,
    pin::Pin,
    task::{Context, Poll},
    time::Duration,
};

use axum::{
    body::{Body, BodyDataStream, Bytes, HttpBody},
    extract::Request,
};
use futures::{Stream, StreamExt};
use tokio::time::timeout;

const LONGEST_LINGER: Duration = Duration::from_secs(5);

pub(crate) async fn linger(request: Request) -> Request {
    if request.body().is_end_stream() {
        return request;
    }
    request.map(|body| Body::from_stream(Unread(body.into_data_stream())))
}

struct Unread(BodyDataStream);

impl Stream for Unread {
    type Item = Result<Bytes, axum::Error>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Option<Self::Item>> {
        self.0.poll_next_unpin(context)
    }
}

impl Drop for Unread {
    fn drop(&mut self) {
        if !self.0.is_end_stream() {
            let mut rest = mem::replace(&mut self.0, Body::empty().into_data_stream());
            let drain = async move { while let Some(Ok(_)) = rest.next().await {} };
            tokio::spawn(timeout(LONGEST_LINGER, drain));
        }
    }
}

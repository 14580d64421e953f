//! Targets for `scripts/fuzz`.

use std::convert::Infallible;

use axum::body::Body;
use futures::{FutureExt, StreamExt, stream};
use serde_json::Value;

use crate::inside::rpc;

/// A stream reads the same however it is cut up, which the first byte chooses.
pub fn envelopes(data: &[u8]) {
    let Some((size, data)) = data.split_first() else { return };
    let read = |size: usize| {
        let chunks = Vec::from_iter(data.chunks(size).map(|it| Ok::<_, Infallible>(it.to_vec())));
        let messages = rpc::messages::<Value>(Body::from_stream(stream::iter(chunks)));
        messages.map(Result::ok).collect::<Vec<_>>().now_or_never().expect("it is all there")
    };
    assert_eq!(read(usize::from(*size) + 1), read(usize::MAX));
}

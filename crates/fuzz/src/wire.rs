//! The framing of the guest's and the machine's protocols.

use sablon_protocol::{
    guest, machine,
    wire::{self, Connection, Frame, MAX_FRAME},
};
use tokio::{io::AsyncWriteExt, net::UnixStream, task::yield_now};

use crate::block_on;

/// The frames that are read are those that were sent, however the bytes are cut up, which the
/// first chooses.
pub fn frames(data: &[u8]) {
    let Some((size, data)) = data.split_first() else { return };
    let (mut near, far) = block_on(async { UnixStream::pair() }).expect("a pair of sockets");
    let send = async move {
        for chunk in data.chunks(usize::from(*size) * 4 + 3) {
            _ = near.write_all(chunk).await;
            yield_now().await;
        }
    };
    let receive = async move {
        let (mut connection, mut unread) = (Connection::new(far), data);
        let is_whole = loop {
            let (kind, payload) = match connection.reader.frame().await {
                Ok(Some(Frame::Message(payload))) => (0, payload),
                Ok(Some(Frame::Data(payload))) => (1, payload),
                Ok(Some(Frame::Stderr(payload))) => (2, payload),
                end => break end.is_ok(),
            };
            assert!(payload.len() <= MAX_FRAME);
            unread = unread.strip_prefix(&*framed(kind, &payload)).expect("it was sent");
            _ = (
                wire::parse::<guest::Request>(&payload),
                wire::parse::<machine::Request>(&payload),
            );
        };
        assert_eq!(is_whole, unread.is_empty());
    };
    block_on(async { tokio::join!(send, receive) });
}

pub(crate) fn framed(kind: u8, payload: &[u8]) -> Vec<u8> {
    [&[kind][..], &(payload.len() as u32).to_be_bytes(), payload].concat()
}

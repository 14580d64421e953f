//! Carries the bodies of a request from its connection to a thread that reads them blocking.

use std::io::{self, ErrorKind, Read};

use bytes::{Buf, Bytes};
use sablon_protocol::wire;
use tokio::sync::mpsc;

/// As from [`wire::Reader::chunk`]: `None` ends a body.
type Chunk = Option<Bytes>;

pub(super) fn channel(count: usize) -> (Feeder, Bodies) {
    let (sender, chunks) = mpsc::channel(4);
    (Feeder { sender, count }, Bodies { chunks, left: count })
}

pub(super) struct Feeder {
    sender: mpsc::Sender<Chunk>,
    count: usize,
}

impl Feeder {
    /// However this stops early, the reader sees a body that is cut short.
    pub(super) async fn feed(mut self, from: &mut wire::Reader) {
        while self.count > 0 {
            let Ok(chunk) = from.chunk().await else { return };
            self.count -= usize::from(chunk.is_none());
            if self.sender.send(chunk).await.is_err() {
                return;
            }
        }
    }
}

pub(super) struct Bodies {
    chunks: mpsc::Receiver<Chunk>,
    left: usize,
}

impl Bodies {
    /// Each must be read to its end before the next.
    pub(super) fn next_body(&mut self) -> Option<impl Read> {
        self.left = self.left.checked_sub(1)?;
        Some(Body { chunks: &mut self.chunks, unread: Some(Bytes::new()) })
    }
}

struct Body<'a> {
    chunks: &'a mut mpsc::Receiver<Chunk>,
    unread: Chunk,
}

impl Read for Body<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.as_ref().is_some_and(Bytes::is_empty) {
            let cut_short = || io::Error::new(ErrorKind::ConnectionAborted, "it was cut short");
            self.unread = self.chunks.blocking_recv().ok_or_else(cut_short)?;
        }
        self.unread.as_mut().map_or(Ok(0), |unread| unread.reader().read(buffer))
    }
}

//! Framing for the machine and guest protocols.
//!
//! Each request has a connection to itself, so nothing is multiplexed and hanging up cancels.
//! A frame is a kind (1 byte), a length (4 bytes, big-endian) and a payload. The caller's first
//! frame is the request; the first that comes back is a `Result`.

use std::{
    io::{self, Cursor, IoSlice, IoSliceMut},
    mem::MaybeUninit,
    os::fd::{AsFd, BorrowedFd, OwnedFd},
    path::Path,
};

use bytes::{Buf, BufMut, Bytes, BytesMut};
use futures::StreamExt;
use rustix::{
    cmsg_space,
    io::Errno,
    net::{
        RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
        SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
    },
};
use serde::{Serialize, de::DeserializeOwned};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, Chain, Interest, Join, join},
    net::{
        UnixDatagram, UnixStream,
        unix::{OwnedReadHalf, OwnedWriteHalf},
    },
};
use tokio_util::codec::{Decoder, FramedRead};

/// Bounds what a peer can make us hold, since a guest is not trusted.
pub const MAX_FRAME: usize = 16 << 20;
const HEADER: usize = 5;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Frame {
    /// JSON; see [`parse`].
    Message(Bytes),
    /// Standard input or output, or part of a file.
    Data(Bytes),
    Stderr(Bytes),
}

pub fn parse<T: DeserializeOwned>(message: &[u8]) -> io::Result<T> {
    Ok(serde_json::from_slice(message)?)
}

/// Sends a request on a new connection, and waits for its reply.
pub async fn call<T: DeserializeOwned>(
    socket: &Path,
    request: &impl Serialize,
) -> io::Result<(crate::Result<T>, Connection)> {
    let mut connection = send(socket, request).await?;
    Ok((connection.reader.message().await?, connection))
}

/// Sends a request on a new connection, whose first message will be the reply.
pub async fn send(socket: &Path, request: &impl Serialize) -> io::Result<Connection> {
    let mut connection = Connection::new(connect(socket).await?);
    connection.writer.message(request).await?;
    Ok(connection)
}

/// A socket that takes datagrams is sent one end of a new pair.
async fn connect(socket: &Path) -> io::Result<UnixStream> {
    match UnixStream::connect(socket).await {
        Err(error) if Errno::from_io_error(&error) == Some(Errno::PROTOTYPE) => {
            let (courier, (ours, theirs)) = (UnixDatagram::unbound()?, UnixStream::pair()?);
            courier.connect(socket)?;
            let send = || send_descriptor(courier.as_fd(), theirs.as_fd());
            courier.async_io(Interest::WRITABLE, send).await.map(|()| ours)
        }
        connected => connected,
    }
}

fn send_descriptor(socket: BorrowedFd, file: BorrowedFd) -> io::Result<()> {
    let (mut space, files) = ([MaybeUninit::uninit(); cmsg_space!(ScmRights(1))], [file]);
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&files));
    sendmsg(socket, &[IoSlice::new(&[0])], &mut control, SendFlags::NOSIGNAL)?;
    Ok(())
}

pub struct Connection {
    pub reader: Reader,
    pub writer: Writer,
}

impl Connection {
    pub fn new(stream: UnixStream) -> Self {
        let (reader, writer) = stream.into_split();
        Self { reader: Reader(FramedRead::new(reader, FrameDecoder)), writer: Writer(writer) }
    }

    /// Leaves framing behind, for a tunnel.
    pub fn into_stream(self) -> io::Result<UnixStream> {
        if !self.reader.0.read_buffer().is_empty() {
            return Err(malformed("bytes arrived before the tunnel was open"));
        }
        self.reader.0.into_inner().reunite(self.writer.0).map_err(io::Error::other)
    }

    /// Leaves framing behind, with whatever has arrived since the last frame.
    pub fn into_line(mut self) -> Line {
        let early = Cursor::new(self.reader.0.read_buffer_mut().split());
        join(AsyncReadExt::chain(early, self.reader.0.into_inner()), self.writer.0)
    }
}

pub type Line = Join<Chain<Cursor<BytesMut>, OwnedReadHalf>, OwnedWriteHalf>;

/// Every method is safe to cancel.
pub struct Reader(FramedRead<OwnedReadHalf, FrameDecoder>);

impl Reader {
    /// The next frame, or `None` once the peer has hung up.
    pub async fn frame(&mut self) -> io::Result<Option<Frame>> {
        self.0.next().await.transpose()
    }

    pub async fn message<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        match self.frame().await? {
            Some(Frame::Message(message)) => parse(&message),
            Some(_) => Err(malformed("data arrived in place of a message")),
            None => Err(io::ErrorKind::UnexpectedEof.into()),
        }
    }

    /// The next part of a body, or `None` at its end. A body that is cut short is an error.
    pub async fn chunk(&mut self) -> io::Result<Option<Bytes>> {
        match self.frame().await? {
            Some(Frame::Data(chunk)) => Ok(Some(chunk).filter(|chunk| !chunk.is_empty())),
            Some(_) => Err(malformed("a message arrived in place of data")),
            None => Err(io::ErrorKind::UnexpectedEof.into()),
        }
    }
}

pub struct Writer(OwnedWriteHalf);

impl Writer {
    pub async fn message(&mut self, message: &impl Serialize) -> io::Result<()> {
        self.send(0, &serde_json::to_vec(message)?).await
    }

    /// Sends nothing for no bytes, since an empty frame is [`Self::end_body`].
    pub async fn data(&mut self, data: &[u8]) -> io::Result<()> {
        for part in data.chunks(MAX_FRAME) {
            self.send(1, part).await?;
        }
        Ok(())
    }

    pub async fn stderr(&mut self, data: &[u8]) -> io::Result<()> {
        self.send(2, data).await
    }

    pub async fn end_body(&mut self) -> io::Result<()> {
        self.send(1, &[]).await
    }

    /// Passes an open file, outside any frame. The peer takes it with [`receive_descriptor`].
    pub async fn descriptor(&mut self, file: BorrowedFd<'_>) -> io::Result<()> {
        let socket: &UnixStream = self.0.as_ref();
        socket.async_io(Interest::WRITABLE, || send_descriptor(socket.as_fd(), file)).await
    }

    async fn send(&mut self, kind: u8, payload: &[u8]) -> io::Result<()> {
        if payload.len() > MAX_FRAME {
            return Err(malformed("the frame is too long"));
        }
        let mut header = [kind; HEADER];
        (&mut header[1..]).put_u32(payload.len() as u32);
        self.0.write_all_buf(&mut Buf::chain(&header[..], payload)).await
    }
}

impl AsFd for Writer {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_ref().as_fd()
    }
}

pub async fn receive_descriptor(socket: &UnixStream) -> io::Result<OwnedFd> {
    let receive = || {
        let mut space = [MaybeUninit::uninit(); cmsg_space!(ScmRights(1))];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        recvmsg(socket, &mut [IoSliceMut::new(&mut [0])], &mut control, RecvFlags::CMSG_CLOEXEC)?;
        let file = control.drain().find_map(|message| match message {
            RecvAncillaryMessage::ScmRights(mut files) => files.next(),
            _ => None,
        });
        file.ok_or_else(|| malformed("no descriptor came"))
    };
    socket.async_io(Interest::READABLE, receive).await
}

struct FrameDecoder;

impl Decoder for FrameDecoder {
    type Item = Frame;
    type Error = io::Error;

    fn decode(&mut self, buffer: &mut BytesMut) -> io::Result<Option<Frame>> {
        let Some(mut header) = buffer.get(..HEADER) else { return Ok(None) };
        let frame = match header.get_u8() {
            0 => Frame::Message,
            1 => Frame::Data,
            2 => Frame::Stderr,
            _ => return Err(malformed("unknown kind of frame")),
        };
        let length = header.get_u32() as usize;
        if length > MAX_FRAME {
            return Err(malformed("the frame is too long"));
        }
        if buffer.len() < HEADER + length {
            buffer.reserve(HEADER + length - buffer.len());
            return Ok(None);
        }
        buffer.advance(HEADER);
        Ok(Some(frame(buffer.split_to(length).freeze())))
    }
}

fn malformed(why: &'static str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, why)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pair() -> (Connection, Connection) {
        let (near, far) = UnixStream::pair().unwrap();
        (Connection::new(near), Connection::new(far))
    }

    #[tokio::test]
    async fn a_body_that_is_cut_short_differs_from_one_that_ends() {
        let (mut near, mut far) = pair();
        near.writer.data(b"whole").await.unwrap();
        near.writer.data(b"").await.unwrap();
        near.writer.end_body().await.unwrap();
        near.writer.data(b"cut").await.unwrap();
        drop(near);

        assert_eq!(far.reader.chunk().await.unwrap().unwrap(), "whole");
        assert_eq!(far.reader.chunk().await.unwrap(), None);
        assert_eq!(far.reader.chunk().await.unwrap().unwrap(), "cut");
        assert!(far.reader.chunk().await.is_err());
    }

    #[test]
    fn a_huge_length_is_refused_before_its_payload_arrives() {
        let mut buffer = BytesMut::from(&[1, 0xff, 0xff, 0xff, 0xff][..]);
        assert!(FrameDecoder.decode(&mut buffer).is_err());
    }
}

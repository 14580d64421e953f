//! A proxy on loopback, for a client that takes no resolver of ours. It carries HTTPS alone.

use std::io;

use sablon_protocol::{OrInternal, Result};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, copy_bidirectional},
    net::{TcpListener, TcpStream},
    task::JoinSet,
};

use crate::Egress;

const MAX_HEAD_BYTES: u64 = 16 << 10;

/// It closes when this is dropped.
pub struct Tunnel {
    pub url: String,
    _serving: JoinSet<()>,
}

impl Egress {
    pub async fn tunnel(&self) -> Result<Tunnel> {
        let listener = TcpListener::bind("127.0.0.1:0").await.or_internal("opening a tunnel")?;
        let url = format!("http://{}", listener.local_addr().or_internal("opening a tunnel")?);
        let (this, mut serving) = (self.clone(), JoinSet::new());
        serving.spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((client, _)) = listener.accept().await {
                connections.spawn(this.clone().carry(client));
            }
        });
        Ok(Tunnel { url, _serving: serving })
    }

    async fn carry(self, mut client: TcpStream) -> io::Result<()> {
        // The client sends nothing more until it is answered, so no byte is left in the buffer.
        let mut head = BufReader::new((&mut client).take(MAX_HEAD_BYTES)).lines();
        let request = head.next_line().await?.unwrap_or_default();
        while head.next_line().await?.is_some_and(|header| !header.is_empty()) {}

        let target = request.strip_prefix("CONNECT ").and_then(|rest| rest.split(' ').next());
        let open = match target.and_then(|it| it.rsplit_once(':')) {
            Some((host, port)) => self.resolve(host, port.parse().unwrap_or(0)).await.ok(),
            None => None,
        };
        let Some(addresses) = open else {
            return client.write_all(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n").await;
        };
        let mut server = TcpStream::connect(&*addresses).await?;
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
        copy_bidirectional(&mut client, &mut server).await.map(drop)
    }
}

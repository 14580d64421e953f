//! A proxy on loopback, for a client that takes no resolver of ours. It carries HTTPS alone.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use sablon_protocol::{OrInternal, Result};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, copy},
    net::{TcpListener, TcpStream},
    task::JoinSet,
};

use crate::Egress;

const MAX_HEAD_BYTES: u64 = 16 << 10;

/// It closes when this is dropped.
pub struct Tunnel {
    pub url: String,
    allowance: Arc<AtomicU64>,
    _serving: JoinSet<()>,
}

impl Tunnel {
    /// From now on, a connection is cut once this many bytes have come in through any.
    pub fn allow(&self, bytes: u64) {
        self.allowance.store(bytes, Relaxed);
    }
}

impl Egress {
    pub async fn tunnel(&self) -> Result<Tunnel> {
        let listener = TcpListener::bind("127.0.0.1:0").await.or_internal("opening a tunnel")?;
        let url = format!("http://{}", listener.local_addr().or_internal("opening a tunnel")?);
        let (this, mut serving) = (self.clone(), JoinSet::new());
        let allowance = Arc::<AtomicU64>::default();
        let shared = allowance.clone();
        serving.spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((client, _)) = listener.accept().await {
                connections.spawn(this.clone().carry(client, shared.clone()));
            }
        });
        Ok(Tunnel { url, allowance, _serving: serving })
    }

    async fn carry(self, mut client: TcpStream, allowance: Arc<AtomicU64>) -> io::Result<()> {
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
        let ((mut from_client, mut to_client), (mut from_server, mut to_server)) =
            (client.split(), server.split());
        let inward = async {
            let mut buffer = vec![0; 64 << 10];
            while let count @ 1.. = from_server.read(&mut buffer).await?
                && allowance
                    .fetch_update(Relaxed, Relaxed, |left| left.checked_sub(count as u64))
                    .is_ok()
            {
                to_client.write_all(&buffer[..count]).await?;
            }
            Ok(())
        };
        tokio::select! {
            ended = inward => ended,
            ended = copy(&mut from_client, &mut to_server) => ended.map(drop),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn ask(tunnel: &Tunnel, request: String) -> Vec<u8> {
        let mut client = TcpStream::connect(&tunnel.url["http://".len()..]).await.unwrap();
        client
            .write_all(format!("{request} HTTP/1.1\r\nHost: any\r\n\r\n").as_bytes())
            .await
            .unwrap();
        let mut answer = Vec::new();
        _ = client.read_to_end(&mut answer).await;
        answer
    }

    #[tokio::test]
    async fn it_reaches_only_what_is_open_and_takes_only_so_much() {
        let endless = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = endless.local_addr().unwrap();
        tokio::spawn(async move {
            copy(&mut tokio::io::repeat(0), &mut endless.accept().await.unwrap().0).await
        });
        let closed = Egress::default().tunnel().await.unwrap();
        assert!(ask(&closed, format!("CONNECT {address}")).await.starts_with(b"HTTP/1.1 403"));

        let open = Egress::new(&["127.0.0.1/32".parse().unwrap()]).tunnel().await.unwrap();
        open.allow(1 << 20);
        assert!(ask(&open, format!("GET http://{address}/")).await.starts_with(b"HTTP/1.1 403"));
        let taken = ask(&open, format!("CONNECT {address}")).await.len();
        assert!((900 << 10..1025 << 10).contains(&taken), "{taken}");
    }
}

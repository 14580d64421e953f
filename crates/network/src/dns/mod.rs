//! The sandboxes' resolver. It listens in the router and asks from the host's namespace, so that a
//! resolver on the host's loopback or a private network needs no hole in the rules.

mod quota;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
pub(crate) use sablon_dns::resolvers;
use sablon_dns::{MAX_DATAGRAM, Transport, read_message, write_message};
use tokio::net::{TcpListener, TcpStream, UdpSocket};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use self::quota::Quota;
use crate::addresses::GATEWAY;
use crate::outbound::Restrictions;

const PORT: u16 = 53;
const CONNECTION_LIFETIME: Duration = Duration::from_secs(30);
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(100);

pub(crate) struct Relay {
    udp: std::net::UdpSocket,
    tcp: std::net::TcpListener,
}

impl Relay {
    pub(crate) fn bind() -> Result<Self> {
        let bind = || -> std::io::Result<Self> {
            let udp = std::net::UdpSocket::bind((GATEWAY, PORT))?;
            let tcp = std::net::TcpListener::bind((GATEWAY, PORT))?;
            udp.set_nonblocking(true)?;
            tcp.set_nonblocking(true)?;
            Ok(Self { udp, tcp })
        };
        bind().context("cannot listen for the sandboxes' DNS queries")
    }

    pub(crate) fn serve(self, tasks: &mut JoinSet<()>, rules: &Arc<Restrictions>) -> Result<()> {
        tasks.spawn(serve_udp(UdpSocket::from_std(self.udp)?.into(), rules.clone()));
        tasks.spawn(serve_tcp(TcpListener::from_std(self.tcp)?, rules.clone()));
        Ok(())
    }
}

async fn serve_udp(socket: Arc<UdpSocket>, rules: Arc<Restrictions>) {
    let mut quota = Quota::new(64, 512);
    let mut buffer = [0; MAX_DATAGRAM];
    loop {
        let Ok((length, sandbox)) = socket.recv_from(&mut buffer).await else {
            sleep(PAUSE_AFTER_ERROR).await;
            continue;
        };
        let (socket, rules, query) = (socket.clone(), rules.clone(), buffer[..length].to_vec());
        quota.spawn(sandbox.ip(), async move {
            let ask = sablon_dns::ask(&query, Transport::Udp);
            if let Some(answer) = rules.answer(sandbox.ip(), &query, ask).await {
                socket.send_to(&answer, sandbox).await.ok();
            }
        });
    }
}

async fn serve_tcp(listener: TcpListener, rules: Arc<Restrictions>) {
    let mut quota = Quota::new(16, 128);
    loop {
        let Ok((stream, sandbox)) = listener.accept().await else {
            sleep(PAUSE_AFTER_ERROR).await;
            continue;
        };
        let rules = rules.clone();
        quota.spawn(sandbox.ip(), async move {
            timeout(CONNECTION_LIFETIME, converse(stream, &rules)).await.ok();
        });
    }
}

async fn converse(mut stream: TcpStream, rules: &Restrictions) -> Option<()> {
    let sandbox = stream.peer_addr().ok()?.ip();
    loop {
        let query = read_message(&mut stream).await.ok()?;
        let answer = rules.answer(sandbox, &query, sablon_dns::ask(&query, Transport::Tcp)).await?;
        write_message(&mut stream, &answer).await.ok()?;
    }
}

//! Joins a caller's connection to a server in the sandbox.

use std::{
    io,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
};

use rustix::io::Errno;
use sablon_protocol::{Code, Result, wire::Connection};
use tokio::{io::copy_bidirectional_with_sizes, net::TcpStream};

use super::listeners;
use crate::{errors::Explain, threads::on_thread};

const BUFFER: usize = 32 << 10;

pub(crate) async fn connect(port: u16) -> Result<TcpStream> {
    let loopback = [(Ipv4Addr::LOCALHOST, port).into(), (Ipv6Addr::LOCALHOST, port).into()];
    if let Some(stream) = first_to_answer(loopback).await? {
        return Ok(stream);
    }
    // The table of sockets is slow to read, so it comes last.
    let listeners = on_thread(|| Ok(listeners::all())).await?;
    let addresses = listeners.into_iter().map(|listener| listener.address);
    first_to_answer(addresses.filter(|address| address.port() == port)).await?.ok_or_else(|| {
        Code::NothingListening.because(format!("Nothing listens on port {port} in the sandbox."))
    })
}

/// The end of either direction is passed on, and the other stays open.
pub(crate) async fn relay(connection: Connection, mut upstream: TcpStream) {
    if let Ok(mut caller) = connection.into_stream() {
        let _ = copy_bidirectional_with_sizes(&mut caller, &mut upstream, BUFFER, BUFFER).await;
    }
}

async fn first_to_answer(
    addresses: impl IntoIterator<Item = SocketAddr>,
) -> Result<Option<TcpStream>> {
    for address in addresses {
        match dial(address).await {
            Ok(stream) => return Ok(Some(stream)),
            Err(error) if Errno::from_io_error(&error) == Some(Errno::MFILE) => {
                return Err(error).cannot(format_args!("reach port {}", address.port()));
            }
            Err(_) => {}
        }
    }
    Ok(None)
}

async fn dial(address: SocketAddr) -> io::Result<TcpStream> {
    let stream = TcpStream::connect(address).await?;
    // With nothing listening, the kernel may pick that very port for our end, and join the two.
    if stream.local_addr()? == address {
        return Err(io::ErrorKind::ConnectionRefused.into());
    }
    stream.set_nodelay(true)?;
    Ok(stream)
}

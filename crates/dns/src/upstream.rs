//! Puts one query to the host's resolvers.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpStream, UdpSocket};
use tokio::time::timeout;

const PORT: u16 = 53;

pub const MAX_DATAGRAM: usize = 4096;
const HEADER: usize = 12;
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone, Copy)]
pub enum Transport {
    Udp,
    Tcp,
}

/// Read afresh each time, since a VPN or a new lease changes them.
pub fn resolvers() -> Vec<SocketAddr> {
    resolvers_in(&std::fs::read_to_string("/etc/resolv.conf").unwrap_or_default())
}

/// As the C library has it: the first three, or else the host itself.
fn resolvers_in(conf: &str) -> Vec<SocketAddr> {
    let address =
        |line: &str| line.strip_prefix("nameserver")?.split_whitespace().next()?.parse().ok();
    let mut addresses: Vec<IpAddr> = conf.lines().filter_map(address).take(3).collect();
    if addresses.is_empty() {
        addresses.push(Ipv4Addr::LOCALHOST.into());
    }
    addresses.into_iter().map(|address| (address, PORT).into()).collect()
}

/// The first useful answer, or else the last failure that a resolver reported.
pub async fn ask(query: &[u8], transport: Transport) -> Option<Vec<u8>> {
    if !is_plain_query(query) {
        return None;
    }
    let mut last = None;
    for resolver in resolvers() {
        match timeout(PATIENCE, exchange(resolver, query, transport)).await {
            Ok(Ok(answer)) if is_useful(&answer) => return Some(answer),
            Ok(Ok(failure)) => last = Some(failure),
            _ => {}
        }
    }
    last
}

/// A resolver that trusts the host's address must not take an update from a sandbox.
fn is_plain_query(message: &[u8]) -> bool {
    const RESPONSE_AND_OPCODE: u8 = 0b1111_1000;
    message.len() >= HEADER && message[2] & RESPONSE_AND_OPCODE == 0
}

fn is_useful(answer: &[u8]) -> bool {
    const NO_ERROR: u8 = 0;
    const NO_SUCH_NAME: u8 = 3;
    answer.len() >= HEADER && matches!(answer[3] & 0xf, NO_ERROR | NO_SUCH_NAME)
}

async fn exchange(resolver: SocketAddr, query: &[u8], transport: Transport) -> io::Result<Vec<u8>> {
    match transport {
        Transport::Udp => {
            let any: IpAddr = match resolver {
                SocketAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
                SocketAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
            };
            let socket = UdpSocket::bind((any, 0)).await?;
            socket.connect(resolver).await?;
            socket.send(query).await?;
            let mut answer = Vec::with_capacity(MAX_DATAGRAM);
            socket.recv_buf(&mut answer).await?;
            Ok(answer)
        }
        Transport::Tcp => {
            let mut stream = TcpStream::connect(resolver).await?;
            write_message(&mut stream, query).await?;
            read_message(&mut stream).await
        }
    }
}

pub async fn read_message(stream: &mut TcpStream) -> io::Result<Vec<u8>> {
    let mut message = vec![0; stream.read_u16().await?.into()];
    stream.read_exact(&mut message).await?;
    Ok(message)
}

pub async fn write_message(stream: &mut TcpStream, message: &[u8]) -> io::Result<()> {
    let length = u16::try_from(message.len()).map_err(io::Error::other)?;
    stream.write_all(&[&length.to_be_bytes(), message].concat()).await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resolvers_are_read_as_the_c_library_reads_them() {
        let read = |conf| resolvers_in(conf).iter().map(ToString::to_string).collect::<Vec<_>>();
        let conf =
            "# nameserver 192.0.2.9\nnameserver\t127.0.0.53 # stub\nnameserver x\nnameserver ::1\n";
        assert_eq!(read(conf), ["127.0.0.53:53", "[::1]:53"]);
        assert_eq!(read("search lan\n"), ["127.0.0.1:53"]);
    }

    #[test]
    fn only_plain_queries_are_relayed() {
        let with_flags = |flags| [0, 1, flags, 0, 0, 1, 0, 0, 0, 0, 0, 0];
        assert!(is_plain_query(&with_flags(0x01)));
        assert!(!is_plain_query(&with_flags(0x28)), "an update");
        assert!(!is_plain_query(&with_flags(0x81)), "an answer");
        assert!(!is_plain_query(&[0, 1, 0]));
    }
}

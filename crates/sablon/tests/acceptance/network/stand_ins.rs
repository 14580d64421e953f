//! Small servers. Each listens in its caller's namespace, and runs until the test ends.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream, UdpSocket};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;

use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

pub(crate) const ECHO: u16 = 7007;

fn accept(
    listener: TcpListener,
    serve: impl Fn(TcpStream) -> io::Result<()> + Clone + Send + 'static,
) {
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let serve = serve.clone();
            thread::spawn(move || serve(stream));
        }
    });
}

/// On every address.
pub(crate) fn echo() {
    let listener = TcpListener::bind(("0.0.0.0", ECHO)).unwrap();
    accept(listener, |stream| io::copy(&mut &stream, &mut &stream).map(drop));
}

/// Gives every name the one address. A name that begins with `large` is answered over TCP only.
pub(crate) fn resolver(address: &str, answer: &str) {
    let answer: Ipv4Addr = answer.parse().unwrap();
    let socket = UdpSocket::bind((address, 53)).unwrap();
    thread::spawn(move || {
        let mut query = [0; 512];
        while let Ok((length, client)) = socket.recv_from(&mut query) {
            let truncated = query[13..].starts_with(b"large");
            socket.send_to(&reply(&query[..length], answer, truncated), client).unwrap();
        }
    });
    accept(TcpListener::bind((address, 53)).unwrap(), move |mut stream| {
        loop {
            let mut length = [0; 2];
            stream.read_exact(&mut length)?;
            let mut query = vec![0; u16::from_be_bytes(length).into()];
            stream.read_exact(&mut query)?;
            let reply = reply(&query, answer, false);
            stream.write_all(&[&(reply.len() as u16).to_be_bytes(), &*reply].concat())?;
        }
    });
}

fn reply(query: &[u8], address: Ipv4Addr, truncated: bool) -> Vec<u8> {
    let name_length = query[12..].iter().position(|byte| *byte == 0).unwrap() + 1;
    let question = &query[12..12 + name_length + 4];
    let answered = !truncated && question[name_length..].starts_with(&[0, 1]);
    let flags = if truncated { 0x83 } else { 0x81 };
    let mut reply = vec![query[0], query[1], flags, 0x80, 0, 1, 0, answered.into(), 0, 0, 0, 0];
    reply.extend(question);
    if answered {
        // The question's name, type A, class IN, a lifetime of 0, and four bytes.
        reply.extend([0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 0, 0, 4]);
        reply.extend(address.octets());
    }
    reply
}

pub(crate) fn http(listener: TcpListener, root: PathBuf) {
    accept(listener, move |mut stream| send_file(&mut stream, &root));
}

pub(crate) fn https(listener: TcpListener, root: PathBuf, certificate: &Path, key: &Path) {
    let chain = vec![CertificateDer::from_pem_file(certificate).unwrap()];
    let provider = CryptoProvider::get_default().expect("a client has installed it");
    let key = PrivateKeyDer::from_pem_file(key).unwrap();
    let config = ServerConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(chain, key);
    let config = Arc::new(config.unwrap());
    accept(listener, move |stream| {
        let mut stream = StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), stream);
        send_file(&mut stream, &root)?;
        stream.conn.send_close_notify();
        stream.flush()
    });
}

fn send_file(stream: &mut (impl Read + Write), root: &Path) -> io::Result<()> {
    let lines = BufReader::new(&mut *stream).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let target = head.first().and_then(|line| line.split([' ', '?']).nth(1)).unwrap_or("/");
    let (file, kind) = match &target[1..] {
        folder if target.ends_with('/') => (root.join(folder).join("index.html"), "text/html"),
        file => (root.join(file), "application/octet-stream"),
    };
    let (status, body) =
        std::fs::read(file).map_or(("404 Not Found", vec![]), |body| ("200 OK", body));
    let length = body.len();
    write!(stream, "HTTP/1.1 {status}\r\nContent-Type: {kind}\r\nContent-Length: {length}\r\n")?;
    stream.write_all(&[b"Connection: close\r\n\r\n", &*body].concat())
}

//! Loopback addresses that stand for other sandboxes. The server carries their connections.

use std::{
    cell::RefCell,
    collections::HashMap,
    fs::OpenOptions,
    io::{self, Write},
    net::SocketAddrV4,
    rc::Rc,
};

use sablon_protocol::{Result, Slug};
use tokio::net::{TcpListener, TcpStream};

use crate::errors::Explain;

/// Listeners stay open, so that callers wait while the server is away.
#[derive(Default)]
pub(crate) struct Neighbours(RefCell<HashMap<SocketAddrV4, Rc<TcpListener>>>);

impl Neighbours {
    pub(crate) async fn accept(&self, name: &Slug, address: SocketAddrV4) -> Result<TcpStream> {
        let accept = async {
            let (caller, _) = self.listener(name, address)?.accept().await?;
            caller.set_nodelay(true).map(|()| caller)
        };
        accept.await.cannot(format_args!("listen for {name}"))
    }

    fn listener(&self, name: &Slug, address: SocketAddrV4) -> io::Result<Rc<TcpListener>> {
        let mut listeners = self.0.borrow_mut();
        if !listeners.contains_key(&address) {
            let listener = std::net::TcpListener::bind(address)?;
            listener.set_nonblocking(true)?;
            if !listeners.keys().any(|known| known.ip() == address.ip()) {
                let line = format!("{} {name}\n", address.ip());
                OpenOptions::new().append(true).open("/etc/hosts")?.write_all(line.as_bytes())?;
            }
            listeners.insert(address, Rc::new(TcpListener::from_std(listener)?));
        }
        Ok(listeners[&address].clone())
    }
}

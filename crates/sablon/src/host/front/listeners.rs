//! The ports. They outlast a server, so that callers wait while it restarts.

use std::{
    fs,
    io::{self, IoSlice, IoSliceMut},
    mem::MaybeUninit,
    net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener, UdpSocket},
    os::{
        fd::{AsFd, OwnedFd},
        unix::net::UnixStream,
    },
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg, sockopt,
};
use tokio::{net::TcpSocket, time::sleep};

use crate::settings::Settings;

/// What one message can carry.
const MOST: usize = 253;

#[derive(Clone, Copy)]
pub(super) enum Role {
    Plain,
    Secure,
    Redirect,
    Dns,
    DnsOverTcp,
}

/// In the order of their numbers.
const ROLES: [Role; 5] = [Role::Plain, Role::Secure, Role::Redirect, Role::Dns, Role::DnsOverTcp];

pub(super) struct Listeners(Vec<(Role, OwnedFd)>);

impl Listeners {
    pub(super) async fn bind(settings: &mut Settings) -> Result<Self> {
        let (front, mut all) = (&mut settings.front, Self(Vec::new()));
        settings.listen = all.listen(Role::Plain, settings.listen, "SABLON_LISTEN").await?;
        if let Some(address) = &mut front.https_listen {
            *address = all.listen(Role::Secure, *address, "SABLON_HTTPS_LISTEN").await?;
        }
        // HTTPS works without the rest.
        if let Some(address) = front.redirect_listen
            && let Err(error) = all.listen(Role::Redirect, address, "SABLON_REDIRECT_LISTEN").await
        {
            tracing::warn!("{error:#}");
            front.authority.iter_mut().for_each(|it| it.checks_by_http = false);
        }
        for address in front.dns_listen.map(on_the_uplink).transpose()?.unwrap_or_default() {
            if let Err(error) = all.answer_dns(address).await {
                tracing::warn!("{error:#}");
            }
        }
        all.0.truncate(MOST);
        Ok(all)
    }

    async fn listen(
        &mut self,
        role: Role,
        address: SocketAddr,
        setting: &str,
    ) -> Result<SocketAddr> {
        // The server of a killed `serve` may hold the port for a moment longer.
        let mut listener = bind(address);
        for _ in 0..50 {
            if listener.is_ok() {
                break;
            }
            sleep(Duration::from_millis(10)).await;
            listener = bind(address);
        }
        let listener = listener
            .with_context(|| format!("cannot listen on {address}; {setting} chooses another"))?;
        let address = listener.local_addr()?;
        self.0.push((role, listener.into()));
        Ok(address)
    }

    async fn answer_dns(&mut self, address: SocketAddr) -> Result<()> {
        self.listen(Role::DnsOverTcp, address, "SABLON_DNS_LISTEN").await?;
        let socket =
            UdpSocket::bind(address).with_context(|| format!("cannot use UDP on {address}"))?;
        socket.set_nonblocking(true)?;
        self.0.push((Role::Dns, socket.into()));
        Ok(())
    }

    pub(super) fn send(&self, line: &UnixStream) -> Result<()> {
        let (roles, sockets): (Vec<_>, Vec<_>) =
            self.0.iter().map(|(role, socket)| (*role as u8, socket.as_fd())).unzip();
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MOST))];
        let mut control = SendAncillaryBuffer::new(&mut space);
        ensure!(control.push(SendAncillaryMessage::ScmRights(&sockets)), "too many listeners");
        sendmsg(line, &[IoSlice::new(&roles)], &mut control, SendFlags::empty())?;
        Ok(())
    }

    pub(super) fn receive(line: &UnixStream) -> Result<Vec<(Role, OwnedFd)>> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MOST))];
        let (mut roles, mut control) = ([0; MOST], RecvAncillaryBuffer::new(&mut space));
        // A read stops at the end of a message that has descriptors.
        recvmsg(line, &mut [IoSliceMut::new(&mut roles)], &mut control, RecvFlags::CMSG_CLOEXEC)?;
        let Some(RecvAncillaryMessage::ScmRights(sockets)) = control.drain().next() else {
            anyhow::bail!("`sablon serve` sent no listener");
        };
        Ok(roles.into_iter().map(|role| ROLES[usize::from(role)]).zip(sockets).collect())
    }
}

fn bind(mut address: SocketAddr) -> io::Result<TcpListener> {
    let socket = match address.is_ipv6().then(TcpSocket::new_v6) {
        Some(Ok(socket)) => sockopt::set_ipv6_v6only(&socket, false).map(|()| socket)?,
        Some(Err(error)) if !address.ip().is_unspecified() => return Err(error),
        // The host has no IPv6.
        Some(Err(_)) => {
            address.set_ip(Ipv4Addr::UNSPECIFIED.into());
            TcpSocket::new_v4()?
        }
        None => TcpSocket::new_v4()?,
    };
    socket.set_reuseaddr(true)?;
    // Connections inherit these, so that a client that vanishes holds no sandbox awake.
    socket.set_keepalive(true)?;
    sockopt::set_tcp_keepidle(&socket, Duration::from_secs(30))?;
    sockopt::set_tcp_keepintvl(&socket, Duration::from_secs(5))?;
    // Those do not run while something that was sent is unacknowledged.
    sockopt::set_tcp_user_timeout(&socket, 120_000)?;
    socket.bind(address)?;
    socket.listen(4096)?.into_std()
}

/// For port 53, every address means those of the interfaces with a default route: resolvers have
/// the port on loopback and on bridges, and an answer must leave from the address that was asked.
fn on_the_uplink(address: SocketAddr) -> Result<Vec<SocketAddr>> {
    if !address.ip().is_unspecified() {
        return Ok(vec![address]);
    }
    let tables = ["route", "ipv6_route"].map(|it| fs::read_to_string(format!("/proc/net/{it}")));
    let routes = tables.iter().flatten().flat_map(|table| table.lines());
    let uplinks: Vec<_> = routes
        .filter_map(|route| match route.split_whitespace().collect::<Vec<_>>()[..] {
            // By IPv4's mask, and by the length of IPv6's prefix.
            [interface, _, _, _, _, _, _, "00000000", _, _, _] => Some(interface),
            [_, "00", _, _, _, _, _, _, _, interface] => Some(interface),
            _ => None,
        })
        .collect();
    let addresses = nix::ifaddrs::getifaddrs()?.filter(|it| uplinks.contains(&&*it.interface_name));
    let addresses = addresses.filter_map(|interface| {
        let own = interface.address?;
        let v6 = own.as_sockaddr_in6().map(|it| it.ip());
        let v6 = v6.filter(|ip| address.is_ipv6() && !ip.is_unicast_link_local()).map(IpAddr::V6);
        v6.or(own.as_sockaddr_in().map(|it| it.ip().into())).filter(|ip| !ip.is_loopback())
    });
    Ok(addresses.map(|ip| SocketAddr::new(ip, address.port())).collect())
}

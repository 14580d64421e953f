//! How the world reaches the server. `sablon serve` binds the ports and reads the operator's
//! certificate, which both take root, and hands them to each server that it starts.

mod checks;
mod files;
mod listeners;

use std::os::{fd::OwnedFd, unix::net::UnixStream};

use anyhow::{Context, Result};
use axum::Router;
use sablon_gateway::{Gateway, Serving};
use sablon_tls::Certificates;
use tokio::net::{TcpListener, UdpSocket};

pub(super) use self::checks::checks;
use self::{
    files::Files,
    listeners::{Listeners, Role},
};
use crate::settings::Settings;

pub(super) struct Front {
    listeners: Listeners,
    files: Files,
}

impl Front {
    /// Puts the ports that it got into the settings.
    pub(super) async fn open(settings: &mut Settings) -> Result<Self> {
        let files = Files::read(settings.front.files.clone())?;
        Ok(Self { listeners: Listeners::bind(settings).await?, files })
    }

    /// What a server is to hold: a socket with the listeners in it, and then each certificate.
    pub(super) fn hand_over(&self) -> Result<UnixStream> {
        let (ours, theirs) = UnixStream::pair()?;
        self.listeners.send(&ours)?;
        tokio::spawn(self.files.clone().relay(asynchronous(ours)?));
        Ok(theirs)
    }
}

/// The server's side.
pub(super) async fn serve(
    held: &OwnedFd,
    doors: Router,
    gateway: Gateway,
    certificates: Option<Certificates>,
) -> Result<Serving> {
    let line = UnixStream::from(held.try_clone()?);
    let listeners = Listeners::receive(&line)?;
    if let Some(certificates) = &certificates {
        files::follow(asynchronous(line)?, certificates.clone()).await?;
        tokio::spawn(certificates.clone().keep_ours());
    }
    let (serving, doors) = (Serving::default(), gateway.clone().around(doors));
    let keys = || certificates.clone().context("HTTPS is off");
    let responder = || keys()?.responder().context("ACME is off");
    let tcp = |socket: OwnedFd| TcpListener::from_std(socket.into());
    for (role, socket) in listeners {
        match role {
            Role::Plain => serving.plain(tcp(socket)?, doors.clone()),
            Role::Secure => serving.secure(tcp(socket)?, doors.clone(), keys()?, gateway.clone()),
            Role::Redirect => serving.plain(tcp(socket)?, gateway.clone().redirecting(keys()?)),
            Role::DnsOverTcp => _ = tokio::spawn(responder()?.serve_tcp(tcp(socket)?)),
            Role::Dns => {
                _ = tokio::spawn(responder()?.serve_udp(UdpSocket::from_std(socket.into())?))
            }
        }
    }
    Ok(serving)
}

fn asynchronous(line: UnixStream) -> std::io::Result<tokio::net::UnixStream> {
    line.set_nonblocking(true)?;
    line.try_into()
}

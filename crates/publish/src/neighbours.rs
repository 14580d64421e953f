//! How the apps of one project reach each other. In each, the others' names lead to loopback
//! addresses, and the server carries the connections, so the network's rules need no hole.

use std::{
    collections::HashSet,
    net::{Ipv4Addr, SocketAddrV4},
    sync::Arc,
    time::Duration,
};

use sablon_protocol::Slug;
use sablon_sandboxes::Sandbox;
use sha2::{Digest, Sha256};
use tokio::{
    io::{AsyncRead, AsyncWrite, copy_bidirectional},
    sync::Semaphore,
    task::JoinSet,
    time::{Instant, sleep},
};

use crate::{App, door::Door};

/// Where every app finds the others, even one that listens on port 80 itself.
pub const NEIGHBOUR_PORT: u16 = 7421;
/// Open at once, from one app to one address.
const MAX_CONNECTIONS: usize = 512;
/// An app that was turned off does not listen at once.
const START_UP: Duration = Duration::from_secs(15);
const LAST_CALLS: Duration = Duration::from_secs(5);
const RETRY: Duration = Duration::from_millis(100);

impl App {
    /// Each neighbour is at its own port, at 80 and at ours, but for the one that this app needs.
    pub(crate) async fn link_neighbours(self: Arc<Self>, sandbox: Sandbox, own_port: u16) {
        let (mut roster, mut linked, mut links) =
            (self.context.roster.subscribe(), HashSet::new(), JoinSet::new());
        loop {
            for other in self.context.apps_of(&self.key.project) {
                let (name, port) =
                    (&other.key.name, other.door.borrow().running().map(|it| it.port));
                for port in
                    port.into_iter().chain([80, NEIGHBOUR_PORT]).filter(|port| *port != own_port)
                {
                    let address = SocketAddrV4::new(loopback_for(name), port);
                    if *name != self.key.name && linked.insert(address) {
                        links.spawn(self.clone().link(sandbox.clone(), name.clone(), address));
                    }
                }
            }
            _ = roster.changed().await;
        }
    }

    async fn link(self: Arc<Self>, sandbox: Sandbox, name: Slug, address: SocketAddrV4) {
        let room = Arc::new(Semaphore::new(MAX_CONNECTIONS));
        loop {
            let place = room.clone().acquire_owned().await;
            let accept = async {
                let guest = sandbox.guest_if_awake(Duration::MAX).await?;
                Some((guest.accept(name.clone(), address).await.ok()?, guest))
            };
            let Some((caller, guest)) = accept.await else {
                sleep(RETRY).await;
                continue;
            };
            let (sandbox, other) = (sandbox.clone(), self.context.app(&self.key.project, &name));
            tokio::spawn(async move {
                let (_place, other) = (place, other?);
                // An app that sleeps must not keep another awake.
                tokio::select! {
                    carried = other.carry(caller) => carried,
                    () = sandbox.outlive(&guest) => None,
                }
            });
        }
    }

    /// Any failure reaches the caller as a closed connection.
    async fn carry(&self, mut caller: impl AsyncRead + AsyncWrite + Unpin) -> Option<()> {
        let mut visit = self.enter(|_| true).await.ok()?;
        let began = Instant::now();
        let mut line = loop {
            match visit.guest.dial(visit.port).await {
                Ok(line) => break line,
                Err(_) if began.elapsed() < START_UP => sleep(RETRY).await,
                Err(_) => return None,
            }
        };
        // It may be one of a pool, which never ends, so a release that is replaced waits only a while.
        let (request, mut doors) = (visit.let_release_go(), self.door.subscribe());
        let is_here =
            |door: &Door| matches!(door, Door::Open(it) if it.sandbox.id() == visit.sandbox.id());
        let let_go_in_time = async {
            _ = doors.wait_for(|door| !is_here(door)).await.map(drop);
            sleep(LAST_CALLS).await;
            drop(request);
            std::future::pending().await
        };
        tokio::select! {
            never = let_go_in_time => never,
            _ = copy_bidirectional(&mut caller, &mut line) => Some(()),
            () = visit.sandbox.outlive(&visit.guest) => None,
        }
    }
}

/// The same in every container, whatever other apps come and go.
fn loopback_for(name: &Slug) -> Ipv4Addr {
    let hash = Sha256::digest(name.as_str());
    Ipv4Addr::new(127, 1 + hash[0] % 254, hash[1], hash[2])
}

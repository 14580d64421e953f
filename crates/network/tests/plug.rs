//! Plugging bare namespaces, on a host that is itself a namespace with no uplink.
//! The acceptance tests check the rules on real sandboxes.
#![allow(clippy::unwrap_used)]

use std::fs::File;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::fd::AsFd;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use rustix::thread::{UnshareFlags, move_into_link_name_space, unshare_unsafe};
use sablon_network::{Config, Network, SLOTS, purge};

const HOST_ADDRESS: &str = "192.0.2.1";

fn enter_new_namespace() -> File {
    #[allow(unsafe_code)]
    // SAFETY: the descriptor table stays shared.
    unsafe { unshare_unsafe(UnshareFlags::NEWNET) }.unwrap();
    File::open("/proc/thread-self/ns/net").unwrap()
}

fn new_namespace() -> File {
    std::thread::spawn(enter_new_namespace).join().unwrap()
}

fn within<T: Send>(namespace: &File, work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = scope.spawn(|| {
            move_into_link_name_space(namespace.as_fd(), None).unwrap();
            work()
        });
        thread.join().unwrap()
    })
}

fn sh(script: &str) -> String {
    let output = Command::new("sh").args(["-ec", script]).output().unwrap();
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// An instance whose sandboxes are allowed to reach a listener on the host.
struct Instance {
    config: Config,
    listener: TcpListener,
}

impl Instance {
    fn new() -> Self {
        enter_new_namespace();
        sh(&format!("ip link set lo up; ip address add {HOST_ADDRESS} dev lo"));
        let instance = sh("head -c 8 /proc/sys/kernel/random/uuid");
        let run_dir = PathBuf::from("/run/sablon").join(&instance);
        std::fs::create_dir_all(&run_dir).unwrap();
        let allow = vec![format!("{HOST_ADDRESS}/32").parse().unwrap()];
        let listener = TcpListener::bind((HOST_ADDRESS, 0)).unwrap();
        Self { config: Config { instance, run_dir, allow }, listener }
    }

    async fn open(&self) -> Network {
        // The tasks of a network that was just dropped hold its port until they are polled.
        tokio::task::yield_now().await;
        Network::open(self.config.clone()).await.unwrap()
    }

    fn connect_from(&self, sandbox: &File) -> std::io::Result<TcpStream> {
        let address = self.listener.local_addr().unwrap();
        within(sandbox, || TcpStream::connect_timeout(&address, Duration::from_secs(20)))
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        let Config { instance, run_dir, .. } = &self.config;
        let runtime = || tokio::runtime::Builder::new_current_thread().build().unwrap();
        std::thread::scope(|scope| {
            scope.spawn(|| runtime().block_on(purge(instance, run_dir)).unwrap());
        });
        std::fs::remove_dir(run_dir).unwrap();
    }
}

#[tokio::test]
async fn opening_and_plugging_again_cut_no_connection() {
    let (instance, sandbox) = (Instance::new(), new_namespace());
    instance.open().await.plug(SLOTS - 1, sandbox.as_fd()).await.unwrap();
    let mut client = instance.connect_from(&sandbox).unwrap();
    let (mut server, _) = instance.listener.accept().unwrap();
    let links = || (sh("ip -o link; ip -o address"), within(&sandbox, || sh("ip -o address")));
    let before = links();

    instance.open().await.plug(SLOTS - 1, sandbox.as_fd()).await.unwrap();

    assert_eq!(links(), before);
    server.write_all(b"!").unwrap();
    client.set_read_timeout(Some(Duration::from_secs(20))).unwrap();
    client.read_exact(&mut [0]).unwrap();
}

#[tokio::test]
async fn a_slot_is_taken_from_a_namespace_that_lingers() {
    let (instance, old, new) = (Instance::new(), new_namespace(), new_namespace());
    let network = instance.open().await;
    network.plug(7, old.as_fd()).await.unwrap();
    network.plug(7, new.as_fd()).await.unwrap();
    instance.connect_from(&new).unwrap();
    instance.connect_from(&old).unwrap_err();
    assert!(network.plug(SLOTS, new.as_fd()).await.is_err());
}

#[tokio::test]
async fn a_sandbox_whose_router_was_lost_is_plugged_into_the_new_one() {
    let (instance, sandbox) = (Instance::new(), new_namespace());
    let pin = instance.config.run_dir.join("router");
    for lingers in [true, false] {
        instance.open().await.plug(0, sandbox.as_fd()).await.unwrap();
        let _old_router = lingers.then(|| File::open(&pin).unwrap());
        sh(&format!("umount --lazy {}", pin.display()));

        instance.open().await.plug(0, sandbox.as_fd()).await.unwrap();
        instance.connect_from(&sandbox).unwrap();
    }
}

#[tokio::test]
async fn purge_needs_nothing_to_be_there() {
    enter_new_namespace();
    purge("00000000", "/run/sablon/00000000".as_ref()).await.unwrap();
    assert_eq!(sh("nft list ruleset; cat /proc/net/ip_tables_names"), "");
}

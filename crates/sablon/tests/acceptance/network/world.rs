//! A stand-in host and a stand-in internet, each a network namespace with no way out.

use std::fs::{self, File};
use std::net::{TcpListener, UdpSocket};
use std::os::fd::{AsFd, AsRawFd};
use std::path::Path;
use std::process::Command;

use rustix::mount::{MountPropagationFlags, UnmountFlags, mount_bind, mount_change, unmount};
use rustix::thread::{UnshareFlags, move_into_link_name_space, unshare_unsafe};
use sablon_testbed::{Project, enter_new_network};
use tempfile::NamedTempFile;

use super::stand_ins::{self, ECHO};

/// The host's address on its uplink, which counts as public.
pub(crate) const HOST: &str = "198.51.100.1";
pub(crate) const PUBLIC: &str = "203.0.113.10";
pub(crate) const PRIVATE: [&str; 5] =
    ["10.1.2.3", "172.16.5.5", "192.168.7.7", "100.64.1.1", "198.18.0.9"];

pub(crate) struct World {
    /// Has the public and private addresses, and echoes on each.
    pub outside: Namespace,
    resolv_conf: NamedTempFile,
}

impl World {
    /// Moves this thread onto the stand-in host, whose resolver has a private address.
    pub(crate) fn enter() -> Self {
        enter_new_network();
        let resolv_conf = NamedTempFile::new().unwrap();
        enter_own_mounts();
        mount_bind(resolv_conf.path(), "/etc/resolv.conf").unwrap();

        let outside = Namespace::new();
        sh(&format!(
            "ip link add uplink type veth peer name downlink netns {}
             ip link set uplink addrgenmode none
             ip address add {HOST}/24 dev uplink; ip link set uplink up
             ip route add default via 198.51.100.254",
            outside.path()
        ));
        outside.within(|| {
            sh("ip address add 198.51.100.254/24 dev downlink; ip link set downlink up");
            for address in PRIVATE.iter().chain([&PUBLIC]) {
                sh(&format!("ip address add {address} dev lo"));
            }
            stand_ins::echo();
            stand_ins::resolver(PRIVATE[0], PUBLIC);
        });
        let world = Self { outside, resolv_conf };
        world.use_resolvers(&[PRIVATE[0]]);
        world
    }

    pub(crate) fn use_resolvers(&self, addresses: &[&str]) {
        let lines: String =
            addresses.iter().map(|address| format!("nameserver {address}\n")).collect();
        fs::write(self.resolv_conf.path(), lines).unwrap();
    }

    pub(crate) fn public_listener(&self, port: u16) -> TcpListener {
        self.outside.within(|| TcpListener::bind((PUBLIC, port)).unwrap())
    }

    pub(crate) fn public_socket(&self, port: u16) -> UdpSocket {
        self.outside.within(|| UdpSocket::bind((PUBLIC, port)).unwrap())
    }
}

pub(crate) fn enter_own_mounts() {
    #[allow(unsafe_code)]
    // SAFETY: only unsharing the table of file descriptors is unsafe, and this keeps it.
    unsafe { unshare_unsafe(UnshareFlags::NEWNS) }.unwrap();
    mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC).unwrap();

    // Copies of other instances' mounts would keep their volumes and namespaces alive.
    let mounts = fs::read_to_string("/proc/thread-self/mounts").unwrap();
    let targets = mounts.lines().rev().filter_map(|line| line.split(' ').nth(1));
    let theirs = |target: &&str| {
        ["/run/sablon/", "/var/tmp/sablon-"].iter().any(|root| target.starts_with(root))
    };
    for target in targets.filter(theirs) {
        // It is gone already if its owner has removed the folder.
        unmount(target, UnmountFlags::DETACH).ok();
    }
}

pub(crate) struct Namespace(File);

impl Namespace {
    pub(crate) fn new() -> Self {
        let thread = std::thread::spawn(|| {
            enter_new_network();
            Self::at("/proc/thread-self/ns/net")
        });
        thread.join().unwrap()
    }

    pub(crate) fn at(path: impl AsRef<Path>) -> Self {
        Self(File::open(path).unwrap())
    }

    pub(crate) async fn of(project: &Project) -> Self {
        Self::at(project.container().await.process + "/ns/net")
    }

    pub(crate) fn within<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        std::thread::scope(|scope| {
            let thread = scope.spawn(|| {
                move_into_link_name_space(self.0.as_fd(), None).unwrap();
                work()
            });
            thread.join().unwrap()
        })
    }

    pub(crate) fn path(&self) -> String {
        format!("/proc/{}/fd/{}", std::process::id(), self.0.as_raw_fd())
    }
}

/// Runs a script in this thread's namespaces, and returns what it printed.
pub(crate) fn sh(script: &str) -> String {
    let output = Command::new("sh").args(["-ec", script]).output().unwrap();
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The instances that serve on this stand-in host, oldest first.
pub(crate) fn instances() -> Vec<String> {
    let links = sh("ip -brief link");
    links.lines().filter_map(|line| Some(line.strip_prefix("sablon-")?[..8].to_owned())).collect()
}

/// The host's address on its link to the instance's router, and the router's.
pub(crate) fn link_addresses(instance: &str) -> (String, String) {
    let word = |text: String, index| text.split_whitespace().nth(index).unwrap().replace("/30", "");
    let host = word(sh(&format!("ip -4 -brief address show dev sablon-{instance}")), 2);
    (host, word(sh(&format!("ip neighbour show dev sablon-{instance}")), 0))
}

/// Runs a Python program, which must not hold a single quote, and returns what it printed.
pub(crate) async fn python(project: &Project, program: &str) -> String {
    project.run(&format!("python3 -c '{program}'")).await.trim().to_owned()
}

pub(crate) async fn address_of(project: &Project) -> String {
    project.run("hostname -I").await.trim().to_owned()
}

#[derive(Debug, PartialEq)]
pub(crate) enum Outcome {
    Reached,
    Refused,
    TimedOut,
}

/// Connects to the echo port. The wait is long enough for a lost packet to be sent again, twice.
pub(crate) async fn connect(project: &Project, address: &str) -> Outcome {
    let program = format!(
        r#"
import socket
try: socket.create_connection(("{address}", {ECHO}), 5); print("reached")
except TimeoutError: print("timed out")
except ConnectionRefusedError: print("refused")"#
    );
    match &*python(project, &program).await {
        "reached" => Outcome::Reached,
        "refused" => Outcome::Refused,
        _ => Outcome::TimedOut,
    }
}

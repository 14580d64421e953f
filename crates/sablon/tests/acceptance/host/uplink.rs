//! The host's own addresses, routes and neighbours.

use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

use sablon_testbed::{Project, Sablon, eventually};

use crate::network::stand_ins::{self, ECHO};
use crate::network::world::Outcome::{Reached, Refused};
use crate::network::world::{
    HOST, Namespace, PUBLIC, World, address_of, connect, instances, link_addresses, python, sh,
};

#[tokio::test]
async fn a_range_that_is_in_use_is_left_to_its_user() {
    let world = World::enter();
    let first = Sablon::here(&[]).await;
    let (usual, _) = link_addresses(&instances()[0]);
    drop(first);

    world.outside.within(|| sh(&format!("ip address add {usual} dev lo")));
    sh(&format!("ip route add {}.0/24 via 198.51.100.254", usual.rsplit_once('.').unwrap().0));
    let sablon = Sablon::here(&[]).await;

    assert_eq!(connect(&sablon.project("shop").await, PUBLIC).await, Reached);
    TcpStream::connect((usual, ECHO)).expect("the host still reaches the range's user");
}

/// Sends a megabyte to the echo and back, and returns the size of the connection's segments.
async fn segment_size(project: &Project) -> u32 {
    let program = format!(
        r#"
from socket import *
s = create_connection(("{PUBLIC}", {ECHO}), 30)
size, echo = s.getsockopt(IPPROTO_TCP, TCP_MAXSEG), s.makefile("rb")
for _ in range(64): s.sendall(bytes(16384)); assert len(echo.read(16384)) == 16384
print(size)"#
    );
    python(project, &program).await.parse().unwrap()
}

#[tokio::test]
async fn a_small_mtu_carries_into_sandboxes() {
    let _world = World::enter();
    sh("ip link set uplink mtu 1400");
    let sablon = Sablon::here(&[]).await;
    let shop = sablon.project("shop").await;
    assert_eq!(shop.run("cat /sys/class/net/eth0/mtu").await, "1400\n");
    assert!(segment_size(&shop).await <= 1360);

    // A VPN comes up under the running sandbox.
    sh("ip route add 128.0.0.0/1 via 198.51.100.254 mtu 1280");
    assert!(segment_size(&shop).await <= 1240);
    eventually("new containers have the VPN's MTU", async || {
        shop.api.restart().await.unwrap();
        shop.run("cat /sys/class/net/eth0/mtu").await == "1280\n"
    })
    .await;
}

#[tokio::test]
async fn the_host_does_not_become_its_neighbours_router() {
    let world = World::enter();
    let lan = Namespace::new();
    sh(&format!(
        "echo 0 >/proc/sys/net/ipv4/ip_forward
         ip link add lan type veth peer name eth0 netns {}
         ip address add 192.168.50.1/24 dev lan; ip link set lan up",
        lan.path()
    ));
    lan.within(|| {
        sh("ip address add 192.168.50.2/24 dev eth0; ip link set eth0 up
            ip route add default via 192.168.50.1");
        stand_ins::echo();
    });
    world.outside.within(|| sh(&format!("ip route add 192.168.50.0/24 via {HOST}")));
    let _sablon = Sablon::here(&[]).await;

    let target = SocketAddr::from(([192, 168, 50, 2], ECHO));
    TcpStream::connect(target).unwrap();
    let brief = Duration::from_secs(1);
    world.outside.within(|| TcpStream::connect_timeout(&target, brief)).unwrap_err();
}

#[tokio::test]
async fn two_instances_share_a_host_and_nothing_else() {
    let _world = World::enter();
    sh("echo 0 >/proc/sys/net/ipv4/ip_forward");
    let allow_all = ("SABLON_EGRESS_ALLOW", "0.0.0.0/0");
    let first = Sablon::here(&[allow_all]).await;
    let second = Sablon::here(&[allow_all, ("SABLON_LISTEN", "127.0.0.1:7421")]).await;
    let (shop, blog) = (first.project("shop").await, second.project("blog").await);
    let [one, other] = [0, 1].map(|index| link_addresses(&instances()[index]));
    assert_ne!(one, other);

    let address = address_of(&blog).await;
    Namespace::of(&blog).await.within(stand_ins::echo);
    sh(&format!("ip route add {address} via {}", other.1));
    assert_eq!(connect(&blog, &address).await, Reached);
    assert_eq!(connect(&shop, &address).await, Refused);
    assert_eq!(connect(&shop, &other.1).await, Refused);
    assert_eq!(connect(&shop, "shop.test").await, Reached);

    drop(first);
    assert_eq!(sh("cat /proc/sys/net/ipv4/ip_forward"), "1\n");
    assert_eq!(connect(&blog, "blog.test").await, Reached);
    drop(second);
    assert_eq!(sh("cat /proc/sys/net/ipv4/ip_forward"), "0\n");
}

#[tokio::test]
async fn what_a_network_manager_takes_away_is_put_back() {
    let _world = World::enter();
    let sablon = Sablon::here(&[]).await;
    let shop = sablon.project("shop").await;
    assert_eq!(connect(&shop, PUBLIC).await, Reached);

    let link = format!("sablon-{}", instances()[0]);
    for harm in [
        format!("ip link set {link} down"),
        format!("ip link delete {link}"),
        "echo 0 >/proc/sys/net/ipv4/ip_forward".into(),
    ] {
        sh(&harm);
        let reach = format!("</dev/tcp/{PUBLIC}/{ECHO}");
        let works =
            async || shop.exec(&format!("timeout 1 bash -c '{reach}'")).await.exit.exit_code == 0;
        eventually(&format!("`{harm}` is mended"), works).await;
    }
}

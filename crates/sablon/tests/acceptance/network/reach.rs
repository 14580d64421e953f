//! The rules, seen from real sandboxes.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream, UdpSocket};
use std::time::Duration;

use sablon_testbed::{PATIENCE, Sablon, eventually};

use super::stand_ins::{self, ECHO};
use super::world::Outcome::{Reached, Refused};
use super::world::{
    HOST, Namespace, PRIVATE, PUBLIC, World, address_of, connect, instances, link_addresses,
    python, sh,
};

#[tokio::test]
async fn a_sandbox_reaches_the_internet_and_is_refused_by_private_ranges() {
    let world = World::enter();
    let sablon = Sablon::here(&[]).await;
    let shop = sablon.project("shop").await;

    let (listener, socket) = (world.public_listener(80), world.public_socket(80));
    let greet = format!(
        r#"
from socket import *
create_connection(("{PUBLIC}", 80))
socket(type=SOCK_DGRAM).sendto(b"hi", ("{PUBLIC}", 80))"#
    );
    python(&shop, &greet).await;
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    assert_eq!(listener.accept().unwrap().1.ip().to_string(), HOST);
    assert_eq!(socket.recv_from(&mut [0; 2]).unwrap().1.ip().to_string(), HOST);

    for address in PRIVATE {
        TcpStream::connect((address, ECHO)).expect("the host itself reaches it");
        assert_eq!(connect(&shop, address).await, Refused, "{address}");
    }
    let ask_directly = format!(
        r#"
from socket import *
import errno
for _ in range(20):
    s = socket(type=SOCK_DGRAM); s.settimeout(30); s.connect(("{}", 53)); s.send(bytes(17))
    try: s.recv(512); print("answered")
    except OSError as error: print(errno.errorcode[error.errno])"#,
        PRIVATE[0]
    );
    assert_eq!(python(&shop, &ask_directly).await, ["EHOSTUNREACH"; 20].join("\n"));
    assert_eq!(shop.run("awk '{ print $6 }' /proc/net/if_inet6").await, "lo\n", "no IPv6 but ::1");
}

#[tokio::test]
async fn no_address_of_the_host_is_open() {
    let _world = World::enter();
    stand_ins::echo();
    // A whole range that is the host's without being an address of any interface, and in it a
    // port that is published as Docker does.
    let (in_range, published, added_later) = ("203.0.113.65", "203.0.113.66", "203.0.113.99");
    sh(&format!(
        "ip route add local 203.0.113.64/27 dev lo
         iptables -t nat -A PREROUTING -d {published} -p tcp --dport {ECHO} -j DNAT --to {PUBLIC}"
    ));
    let sablon = Sablon::here(&[]).await;
    let shop = sablon.project("shop").await;
    assert_eq!(connect(&shop, PUBLIC).await, Reached);

    sh(&format!("ip address add {added_later} dev uplink"));
    let (link, router) = link_addresses(&instances()[0]);
    let gateway = shop.run("awk '/^nameserver/ { printf $2 }' /etc/resolv.conf").await;
    for address in [added_later, HOST, in_range, published, &link, &router, &gateway] {
        assert_eq!(connect(&shop, address).await, Refused, "{address}");
    }

    let sandbox = Namespace::of(&shop).await;
    sablon.terminate().await;
    sh("nft flush ruleset");
    sandbox.within(|| TcpStream::connect((HOST, ECHO))).expect_err("the router still refuses");
}

#[tokio::test]
async fn nothing_connects_into_a_sandbox_even_when_everything_is_allowed() {
    let world = World::enter();
    let sablon = Sablon::here(&[("SABLON_EGRESS_ALLOW", "0.0.0.0/0,240.0.0.0/4")]).await;
    let (shop, blog) = (sablon.project("shop").await, sablon.project("blog").await);
    let address = address_of(&blog).await;
    let _listener =
        Namespace::of(&blog).await.within(|| TcpListener::bind(("0.0.0.0", ECHO)).unwrap());
    assert_eq!(connect(&blog, &address).await, Reached);
    assert_eq!(connect(&shop, PRIVATE[0]).await, Reached);

    assert_eq!(connect(&shop, &address).await, Refused);

    let (_, router) = link_addresses(&instances()[0]);
    let target = SocketAddr::new(address.parse().unwrap(), ECHO);
    let knock = || TcpStream::connect_timeout(&target, Duration::from_secs(1));
    sh(&format!("ip route add {address} via {router}"));
    knock().expect_err("the host has a route, and is still kept out");
    world.outside.within(|| {
        sh(&format!("ip route add {address} via {HOST}"));
        knock().expect_err("so is the host's neighbour");
    });
}

#[tokio::test]
async fn a_packet_with_a_neighbours_address_goes_nowhere() {
    let world = World::enter();
    let sablon = Sablon::here(&[]).await;
    let (shop, blog) = (sablon.project("shop").await, sablon.project("blog").await);
    let (own, borrowed) = (address_of(&shop).await, address_of(&blog).await);
    let raw =
        shop.exec("sudo python3 -c 'from socket import *; socket(AF_INET, SOCK_RAW, 1)'").await;
    assert!(raw.stderr.contains("PermissionError"), "{raw:?}");

    // The sandbox's own root cannot do this, so the test does it from outside.
    let receiver = world.public_socket(9);
    Namespace::of(&shop).await.within(|| {
        sh(&format!("ip address add {borrowed} dev eth0"));
        for source in [&borrowed, &own] {
            UdpSocket::bind((&**source, 0))
                .unwrap()
                .send_to(source.as_bytes(), (PUBLIC, 9))
                .unwrap();
        }
    });
    let mut first = [0; 16];
    receiver.set_read_timeout(Some(PATIENCE)).unwrap();
    let length = receiver.recv(&mut first).unwrap();
    assert_eq!(&first[..length], own.as_bytes());
}

#[tokio::test]
async fn an_allowed_range_opens_that_range_alone() {
    let _world = World::enter();
    stand_ins::echo();
    let sablon =
        Sablon::here(&[("SABLON_EGRESS_ALLOW", &format!("10.0.0.0/8,10.1.0.0/16,{HOST}/32"))])
            .await;
    let shop = sablon.project("shop").await;

    assert_eq!(connect(&shop, PRIVATE[0]).await, Reached);
    assert_eq!(connect(&shop, HOST).await, Reached);
    assert_eq!(connect(&shop, PRIVATE[1]).await, Refused);
    let (link, _) = link_addresses(&instances()[0]);
    assert!(!link.starts_with("10."), "{link} shadows part of the allowed range");
}

/// Nothing is ever sent to these addresses: the test reads the rules.
#[tokio::test]
async fn cloud_metadata_stays_closed_under_a_broad_allowance() {
    let _world = World::enter();
    let _sablon =
        Sablon::here(&[("SABLON_EGRESS_ALLOW", "0.0.0.0/0,169.254.0.0/16,10.1.2.3/32")]).await;
    Namespace::at(format!("/run/sablon/{}/router", instances()[0])).within(|| {
        let holds = |set: &str, address: &str| {
            sh(&format!("nft get element inet sablon {set} '{{ {address} }}' || true"))
                .contains("elements")
        };
        for address in
            ["169.254.169.254", "169.254.170.2", "168.63.129.16", "192.0.0.192", "100.100.100.200"]
        {
            assert!(holds("metadata", address) && !holds("named", address), "{address}");
        }
        assert!(holds("named", "10.1.2.3") && holds("private", "224.0.0.251"));

        let rules = |chain: &str| {
            let listing = sh(&format!("nft list chain inet sablon {chain}"));
            listing.lines().skip(2).map(|rule| rule.trim().to_owned()).collect::<Vec<_>>()
        };
        assert_eq!(
            rules("destinations")[..4],
            [
                "ip daddr @own goto refuse",
                "ip daddr @named return",
                "ip daddr @metadata goto refuse",
                "ip daddr @allowed return"
            ]
        );
        assert_eq!(rules("forward")[2..4], [r#"iifname "eth0" drop"#, "jump destinations"]);
    });
}

#[tokio::test]
async fn a_sandbox_that_hoards_connections_leaves_its_neighbour_alone() {
    let _world = World::enter();
    let sablon = Sablon::here(&[]).await;
    let (shop, blog) = (sablon.project("shop").await, sablon.project("blog").await);
    let flood = format!(
        r#"
from socket import *
s = socket(type=SOCK_DGRAM)
for port in range(20000, 25000): s.sendto(b"", ("{PUBLIC}", port))"#
    );
    eventually("the hoarder is refused", async || {
        python(&shop, &flood).await;
        connect(&shop, PUBLIC).await == Refused
    })
    .await;
    assert_eq!(connect(&blog, PUBLIC).await, Reached);
}

#[tokio::test]
async fn floods_of_connections_and_of_queries_are_thinned_and_a_neighbour_is_not() {
    let _world = World::enter();
    let sablon = Sablon::here(&[]).await;
    let (shop, blog) = (sablon.project("shop").await, sablon.project("blog").await);
    let router = Namespace::at(format!("/run/sablon/{}/router", instances()[0]));
    let has_dropped = |chain| {
        let rules = router.within(|| sh(&format!("nft list chain inet sablon {chain}")));
        !rules.contains("counter packets 0 ")
    };
    assert_eq!(connect(&blog, "shop.test").await, Reached);
    assert!(!has_dropped("forward") && !has_dropped("input"));

    let flood = format!(
        r#"
from socket import *
s, relay = socket(type=SOCK_DGRAM), open("/etc/resolv.conf").read().split()[1]
for port in range(20000, 32000): s.sendto(b"", ("{PUBLIC}", port))
for _ in range(4000): s.sendto(b"", (relay, 53))"#
    );
    eventually("both are thinned", async || {
        python(&shop, &flood).await;
        has_dropped("forward") && has_dropped("input")
    })
    .await;
    assert_eq!(connect(&blog, "shop.test").await, Reached);
}

#[tokio::test]
async fn a_connection_outlives_the_server() {
    let _world = World::enter();
    let sablon = Sablon::here(&[]).await;
    let shop = sablon.project("shop").await;
    let mut stream =
        Namespace::of(&shop).await.within(|| TcpStream::connect((PUBLIC, ECHO)).unwrap());
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    let mut echoes = || stream.write_all(b"!").and_then(|()| stream.read_exact(&mut [0])).unwrap();
    let link = link_addresses(&instances()[0]);

    sablon.kill();
    echoes();
    sablon.serve_again().await;
    assert_eq!(connect(&shop, PUBLIC).await, Reached);
    echoes();
    assert_eq!(link_addresses(&instances()[0]), link);
}

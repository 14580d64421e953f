//! Names resolve through whatever the host uses.

use std::io::ErrorKind;
use std::net::{SocketAddr, TcpStream, UdpSocket};
use std::time::Duration;

use sablon_testbed::{Project, Sablon, eventually};

use super::stand_ins;
use super::world::{Namespace, PUBLIC, World, python};

async fn resolve(project: &Project, name: &str) -> String {
    python(project, &format!(r#"import socket; print(socket.gethostbyname("{name}"))"#)).await
}

#[tokio::test]
async fn names_resolve_through_the_hosts_present_resolver() {
    let world = World::enter();
    let sablon = Sablon::here(&[]).await;
    let shop = sablon.project("shop").await;
    assert_eq!(resolve(&shop, "shop.test").await, PUBLIC, "through a private resolver");
    assert_eq!(resolve(&shop, "large.test").await, PUBLIC, "over TCP");
    let by_node = "node -e 'dns.promises.resolve4(`shop.test`).then(all => console.log(all[0]))'";
    assert_eq!(shop.run(by_node).await.trim(), PUBLIC, "without the C library");

    stand_ins::resolver("127.0.0.53", "203.0.113.53");
    world.use_resolvers(&["127.0.0.53"]);
    assert_eq!(resolve(&shop, "shop.test").await, "203.0.113.53");

    stand_ins::resolver("::1", "203.0.113.6");
    world.use_resolvers(&["127.0.0.54", "::1"]);
    assert_eq!(resolve(&shop, "shop.test").await, "203.0.113.6", "past one that is down");
}

#[tokio::test]
async fn queries_wait_rather_than_fail_while_the_server_restarts() {
    let _world = World::enter();
    let sablon = Sablon::here(&[]).await;
    let shop = sablon.project("shop").await;
    let relay = shop.run("awk '/^nameserver/ { printf $2 }' /etc/resolv.conf").await;
    let relay = SocketAddr::new(relay.parse().unwrap(), 53);
    let sandbox = Namespace::of(&shop).await;
    let brief = Duration::from_millis(500);
    let knock = || sandbox.within(|| TcpStream::connect_timeout(&relay, brief));
    knock().unwrap();

    sablon.terminate().await;
    eventually("the relay is gone", async || knock().is_err()).await;
    assert_eq!(knock().unwrap_err().kind(), ErrorKind::TimedOut);
    let socket = sandbox.within(|| UdpSocket::bind("0.0.0.0:0").unwrap());
    socket.connect(relay).unwrap();
    socket.set_read_timeout(Some(brief)).unwrap();
    socket.send(&[0; 17]).unwrap();
    assert_eq!(socket.recv(&mut [0; 512]).unwrap_err().kind(), ErrorKind::WouldBlock);

    sablon.serve_again().await;
    assert_eq!(resolve(&shop, "shop.test").await, PUBLIC);
}

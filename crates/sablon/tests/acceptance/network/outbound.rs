//! A project's own outbound rules.

use sablon_protocol::api::{NewProject, Outbound, ProjectChanges};
use sablon_testbed::{Project, Sablon, eventually};

use super::stand_ins::ECHO;
use super::world::Outcome::{Reached, Refused};
use super::world::{PRIVATE, PUBLIC, World, connect, python};

fn only(allowed: &[&str]) -> Option<Outbound> {
    Some(Outbound::only(allowed.iter().map(|it| it.parse().unwrap()).collect()))
}

async fn set(project: &Project, outbound: Option<Outbound>) {
    project.api.change(&ProjectChanges { outbound, ..Default::default() }).await.unwrap();
}

async fn resolves(project: &Project, name: &str) -> bool {
    project.exec(&format!("getent ahostsv4 {name}")).await.exit.exit_code == 0
}

#[tokio::test]
async fn a_closed_sandbox_reaches_nothing_from_its_setup_on_and_its_neighbour_does() {
    let _world = World::enter();
    let sablon = Sablon::here(&[]).await;
    let setup = Some(format!("(exec 3<>/dev/tcp/{PUBLIC}/{ECHO}) || touch refused"));
    let new = NewProject { name: "shop".into(), setup, outbound: only(&[]), ..Default::default() };
    let shop = sablon.project_with(new).await;
    for _container in 0..2 {
        shop.run("rm refused").await;
        assert!(!resolves(&shop, "shop.test").await);
        shop.api.restart().await.unwrap();
    }
    assert_eq!(connect(&sablon.project("blog").await, PUBLIC).await, Reached);

    // Rules inside the namespace hold only while root in there cannot administer the network.
    let capabilities = shop.run("sudo awk '/^CapBnd/ { printf $2 }' /proc/self/status").await;
    let admin_and_raw = 0b11 << 12;
    assert_eq!(u64::from_str_radix(&capabilities, 16).unwrap() & admin_and_raw, 0);
}

#[tokio::test]
async fn a_list_narrows_what_the_operator_allows_and_outlives_a_crash() {
    let _world = World::enter();
    let sablon = Sablon::here(&[]).await;
    let shop = sablon.project("shop").await;
    set(&shop, only(&["203.0.113.1/24", PRIVATE[1]])).await;
    assert_eq!(connect(&shop, PUBLIC).await, Reached);
    assert_eq!(connect(&shop, PRIVATE[1]).await, Refused);

    shop.api.pause().await.unwrap();
    set(&shop, only(&["shop.test", "large.test"])).await;
    assert_eq!(connect(&shop, PUBLIC).await, Refused);
    assert!(!resolves(&shop, "other.test").await);
    assert_eq!(connect(&shop, "large.test").await, Reached, "learnt over TCP");

    sablon.crash("machine").await;
    eventually("names are judged again", async || !resolves(&shop, "other.test").await).await;
    assert_eq!(connect(&shop, PUBLIC).await, Reached, "what was learnt is kept");
    set(&shop, only(&["other.test"])).await;
    assert_eq!(connect(&shop, PUBLIC).await, Refused, "until the rules change");
    set(&shop, Some(Outbound::default())).await;
    assert_eq!(connect(&shop, "shop.test").await, Reached);
}

#[tokio::test]
async fn closing_cuts_a_connection_that_is_open() {
    let _world = World::enter();
    let sablon = Sablon::here(&[]).await;
    let shop = sablon.project("shop").await;
    let converse = format!(
        r#"
import socket, time
line = socket.create_connection(("{PUBLIC}", {ECHO}), 10); open("connected", "w")
try:
    while line.send(b"a") and line.recv(1): time.sleep(0.02)
except OSError: print("cut")"#
    );
    let close = async {
        shop.run("until test -e connected; do sleep 0.01; done").await;
        set(&shop, only(&[])).await;
    };
    assert_eq!(tokio::join!(python(&shop, &converse), close).0, "cut");
}

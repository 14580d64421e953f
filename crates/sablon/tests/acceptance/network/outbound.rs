//! A project's own outbound rules.

use std::io::ErrorKind::ConnectionRefused;
use std::net::TcpStream;

use sablon_protocol::api::{NewProject, Outbound, ProjectChanges};
use sablon_testbed::{Project, Sablon};

use super::stand_ins::ECHO;
use super::world::Outcome::{Reached, Refused};
use super::world::{Namespace, PRIVATE, PUBLIC, World, connect, instances, python, sh};

pub(crate) fn only(allowed: &[&str]) -> Option<Outbound> {
    Some(Outbound::only(allowed.iter().map(|it| it.parse().unwrap()).collect()))
}

pub(crate) async fn set(project: &Project, outbound: Option<Outbound>) {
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

    // Not even all of the host's power over the sandbox's own namespace would help its root.
    Namespace::of(&shop).await.within(|| {
        sh("nft flush ruleset");
        assert_eq!(TcpStream::connect((PUBLIC, ECHO)).unwrap_err().kind(), ConnectionRefused);
    });

    // Those of the containers that have ended are gone, and so are these once it is open.
    let router = Namespace::at(format!("/run/sablon/{}/router", instances()[0]));
    let ruled =
        || router.within(|| sh("nft list table inet outbound")).matches("set learnt").count();
    assert_eq!(ruled(), 1);
    set(&shop, Some(Outbound::default())).await;
    assert_eq!(ruled(), 0);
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
    assert!(!resolves(&shop, "other.test").await, "names are judged from the first moment");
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

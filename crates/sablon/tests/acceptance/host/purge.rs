//! `sablon purge` leaves the host as it was, and the data as it is.

use sablon_testbed::{Sablon, eventually};

use super::firewalls::{DOCKER, FIREWALLD, UFW_ON_LEGACY};
use crate::network::world::Outcome::Reached;
use crate::network::world::{PUBLIC, World, connect, instances, sh};

/// All that belongs to the stand-in host's own network and mount namespaces.
fn host_state() -> String {
    sh("ip -brief link | cut -d' ' -f1; ip -4 -oneline address; ip -4 route show table all | sed 's/ linkdown//'
        nft --stateless list ruleset; iptables -S; iptables-legacy -S
        grep -r . /proc/sys/net/ipv4/ip_forward /proc/sys/net/ipv4/conf
        cut -d' ' -f5 /proc/self/mountinfo")
}

/// What the instance has of things that every test on the machine shares.
fn belongings(sablon: &Sablon, instance: &str) -> String {
    sh(&format!(
        "find /sys/fs/cgroup /run/sablon -maxdepth 3 -name '*{instance}*' 2>/dev/null || true
         grep -s {} /sys/block/loop*/loop/backing_file || true
         grep -ls {instance} /run/sablon/*.json || true",
        sablon.data_dir().display()
    ))
}

async fn purge(sablon: &Sablon) {
    let output = sablon.cli(&["purge", "--yes"]).output().await.unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[tokio::test]
async fn purge_undoes_every_change_and_deletes_no_data() {
    let _world = World::enter();
    sh(&[DOCKER, UFW_ON_LEGACY, FIREWALLD].join("\n"));
    sh("cd /proc/sys/net/ipv4; echo 0 >ip_forward; echo 0 >conf/all/accept_redirects");
    let before = host_state();

    let sablon = Sablon::here(&[]).await;
    let instance = instances().remove(0);
    let (shop, blog) = (sablon.project("shop").await, sablon.project("blog").await);
    shop.run("echo code >/workspace/kept; echo rows >/data/kept").await;
    blog.run("echo draft >kept").await;
    blog.api.pause().await.unwrap();
    let held = belongings(&sablon, &instance);
    for kind in ["/sys/fs/cgroup", "/run/sablon", "/sys/block/loop"] {
        assert!(held.contains(kind), "nothing under {kind}: {held}");
    }

    let unconfirmed = sablon.cli(&["purge"]).output().await.unwrap();
    assert!(!unconfirmed.status.success());
    assert_eq!(connect(&shop, PUBLIC).await, Reached);

    for _ in 0..2 {
        purge(&sablon).await;
        assert_eq!(host_state(), before);
        eventually("nothing is left", async || belongings(&sablon, &instance).is_empty()).await;
    }

    sablon.serve_again().await;
    assert_eq!(shop.run("cat /workspace/kept /data/kept").await, "code\nrows\n");
    assert_eq!(blog.run("cat kept").await, "draft\n");
    assert_eq!(connect(&shop, PUBLIC).await, Reached);
}

#[tokio::test]
async fn forwarding_stays_on_for_a_host_that_needs_it() {
    for (before, meanwhile) in [(1, "true"), (0, "ip link add docker0 type bridge")] {
        sablon_testbed::enter_new_network();
        sh(&format!("echo {before} >/proc/sys/net/ipv4/ip_forward"));
        let sablon = Sablon::here(&[]).await;
        sh(meanwhile);
        purge(&sablon).await;
        assert_eq!(sh("cat /proc/sys/net/ipv4/ip_forward"), "1\n");
    }
}

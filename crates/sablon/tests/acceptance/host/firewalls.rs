//! Firewalls that drop forwarded traffic.

use std::process::Stdio;

use sablon_testbed::{Sablon, eventually};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use crate::network::world::Outcome::{Reached, Refused};
use crate::network::world::{PRIVATE, PUBLIC, World, connect, instances, sh};

pub(super) const DOCKER: &str = "
    iptables -P FORWARD DROP
    iptables -N DOCKER-USER; iptables -A DOCKER-USER -j RETURN; iptables -A FORWARD -j DOCKER-USER
    iptables -A FORWARD -o docker0 -m conntrack --ctstate RELATED,ESTABLISHED -j ACCEPT
    iptables -A FORWARD -i docker0 ! -o docker0 -j ACCEPT";

pub(super) const UFW_ON_LEGACY: &str = "
    iptables-legacy -P INPUT DROP; iptables-legacy -P FORWARD DROP
    iptables-legacy -A INPUT -i lo -j ACCEPT
    iptables-legacy -A INPUT -m conntrack --ctstate RELATED,ESTABLISHED -j ACCEPT
    iptables-legacy -N ufw-reject-forward; iptables-legacy -A ufw-reject-forward -j REJECT
    iptables-legacy -A FORWARD -j ufw-reject-forward";

pub(super) const FIREWALLD: &str = "nft '
    table inet firewalld {
        chain filter_FORWARD {
            type filter hook forward priority filter + 10; policy accept
            ct state established,related accept
            reject with icmpx admin-prohibited
        }
    }'";

/// How many rules of each firewall name the instance's link.
fn rules_added() -> [usize; 3] {
    let link = format!(" \"?sablon-{}", instances()[0]);
    ["iptables -S", "iptables-legacy -S", "nft list table inet firewalld"]
        .map(|list| sh(&format!("{list} | grep -cE '{link}' || true")).trim().parse().unwrap())
}

#[tokio::test]
async fn sandboxes_get_past_firewalls_that_were_there_first() {
    let _world = World::enter();
    sh(&[DOCKER, UFW_ON_LEGACY, FIREWALLD].join("\n"));
    let sablon = Sablon::here(&[]).await;
    let shop = sablon.project("shop").await;

    assert_eq!(connect(&shop, PUBLIC).await, Reached);
    assert_eq!(connect(&shop, "shop.test").await, Reached);
    assert_eq!(connect(&shop, PRIVATE[0]).await, Refused);
    assert_eq!(rules_added(), [2, 2, 2]);

    // Saving and restoring rewrites the rules in iptables' own way; they must not be added again.
    sh("rules=$(iptables-save); echo \"$rules\" | iptables-restore");
    sablon.serve_again().await;
    assert_eq!(rules_added(), [2, 2, 2]);
}

#[tokio::test]
async fn sandboxes_get_past_firewalls_that_come_later_or_reload() {
    let _world = World::enter();
    let sablon = Sablon::here(&[]).await;
    let shop = sablon.project("shop").await;
    assert_eq!(connect(&shop, PUBLIC).await, Reached);

    let reload = "nft flush ruleset; iptables-legacy -F; iptables-legacy -X";
    for _ in 0..2 {
        sh(&[reload, DOCKER, UFW_ON_LEGACY, FIREWALLD].join("\n"));
        eventually("the rules are back", async || rules_added() == [2, 2, 2]).await;
        eventually("traffic flows", async || connect(&shop, PUBLIC).await == Reached).await;
    }
}

#[tokio::test]
async fn a_firewalld_that_locks_its_table_is_asked_instead() {
    let _world = World::enter();
    // The table belongs to this `nft`, which a stand-in `firewall-cmd` instructs through a pipe.
    let mut owner = Command::new("nft")
        .arg("--interactive")
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    let pipe = format!("/proc/{}/fd/0", owner.id().unwrap());
    let locked = "add table inet firewalld { flags owner; chain forward { type filter hook forward priority 10; policy drop; ct state established accept; }; }\n";
    owner.stdin.as_mut().unwrap().write_all(locked.as_bytes()).await.unwrap();
    let table = || sh("nft list table inet firewalld || true");
    eventually("the table is locked", async || table().contains("flags owner")).await;
    let programs = tempfile::tempdir().unwrap();
    let stand_in = programs.path().join("firewall-cmd");
    let script = format!(
        r#"#!/bin/sh
        case "$1 $2" in
        "--zone=trusted --change-interface") echo "add rule inet firewalld forward iifname $3 accept";;
        "--zone=trusted --remove-interface") echo "flush chain inet firewalld forward";;
        esac >{pipe}"#
    );
    std::fs::write(&stand_in, script).unwrap();
    sh(&format!("chmod +x {}", stand_in.display()));
    let path = format!("{}:{}", programs.path().display(), std::env::var("PATH").unwrap());

    let sablon = Sablon::here(&[("PATH", &path)]).await;
    assert_eq!(connect(&sablon.project("shop").await, PUBLIC).await, Reached);
    drop(sablon);
    eventually("firewalld has forgotten the link", async || !table().contains("sablon")).await;
}

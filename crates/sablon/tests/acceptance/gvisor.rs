//! The main job on gVisor. `scripts/test-gvisor` runs the rest of the suite there.

use sablon_protocol::api::{Exec, Move};
use sablon_testbed::{Sablon, eventually};

use crate::network::{
    outbound::{only, set},
    world::{Outcome, PUBLIC, World, connect},
};

#[tokio::test]
async fn a_sandbox_works_on_gvisor_and_outlives_a_crash() {
    let _world = World::enter();
    let sablon = Sablon::here(&[("SABLON_RUNTIME", "runsc")]).await;
    let shop = sablon.project("shop").await;
    assert!(shop.run("dmesg").await.contains("gVisor"));
    assert_eq!(shop.run("stat -c %d / /tmp | uniq | wc -l").await, "1\n", "/tmp is on the disk");

    shop.api.write_file("draft", "first").await.unwrap();
    shop.api.write_file("draft", "second").await.unwrap();
    let to_page = Move { from: "draft".into(), to: "page".into(), overwrite: false };
    shop.api.move_file(&to_page).await.unwrap();
    assert_eq!(shop.run("ls -A; cat page").await, "page\nsecond");

    let as_root = shop.exec("echo in | sudo sh -c 'cat; id -u; pwd; sleep 600 & exit 3'").await;
    assert_eq!((&*as_root.stdout, as_root.exit.exit_code), ("in\n0\n/workspace\n", 3));
    let command = "sudo sh -c 'tail -f page &'; exec tail -f page".into();
    let timed = shop.api.exec(&Exec { command, timeout_s: Some(1.0), ..Exec::default() }).await;
    assert!(timed.unwrap().exit.timed_out);
    let left = async || shop.exec("pgrep -l 'sleep|tail' | cut -d' ' -f2").await.stdout;
    eventually("only the first is left", async || left().await == "sleep\n").await;

    shop.api.pause().await.unwrap();
    sablon.crash("machine").await;
    assert_eq!(left().await, "sleep\n");
    assert_eq!(connect(&shop, "shop.test").await, Outcome::Reached);
    set(&shop, only(&[])).await;
    assert_eq!(connect(&shop, PUBLIC).await, Outcome::Refused);

    shop.api.remove("shop").await.unwrap();
    sablon.leaves_nothing().await;
}

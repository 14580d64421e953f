//! What a sandbox is held to, and what of the platform's it never sees.

use std::fs;

use sablon_protocol::api::NewProject;
use sablon_testbed::{Sablon, eventually, on_gvisor};

#[tokio::test]
async fn each_sandbox_has_ids_and_processes_of_its_own() {
    let sablon = Sablon::start().await;
    let (shop, blog) = (sablon.project("shop").await, sablon.project("blog").await);
    let mut firsts = Vec::new();
    for project in [&shop, &blog] {
        assert_eq!(project.run("whoami; sudo whoami").await, "user\nroot\n");
        let map = project.container().await.read("uid_map");
        firsts.push(map.split_whitespace().nth(1).unwrap().parse::<u32>().unwrap());
    }
    assert!(firsts[0].abs_diff(firsts[1]) >= 1 << 16 && !firsts.contains(&0), "{firsts:?}");

    shop.run("sleep 600 >/dev/null 2>&1 &").await;
    assert_eq!(blog.exec("pgrep sleep").await.stdout, "");
}

#[tokio::test]
async fn root_inside_lacks_the_hosts_privileges() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    assert!(shop.container().await.read("status").contains("Seccomp:\t2\n"));
    // A user namespace of gVisor's is none of the host's.
    let nesting = (!on_gvisor()).then_some("unshare --user true");
    for refused in nesting.into_iter().chain(["unshare --mount true", "mknod /tmp/null c 1 3"]) {
        let result = shop.exec(&format!("sudo {refused}")).await;
        assert!(result.stderr.to_lowercase().contains("permi"), "{refused}: {result:?}");
    }
    assert_eq!(shop.run("find /dev -type b").await, "");
}

#[tokio::test]
async fn memory_processors_processes_and_disk_are_limited() {
    let sablon = Sablon::start().await;
    let (memory_mb, cpus, disk_mb) = (Some(128), Some(0.5), Some(64));
    let new = NewProject { name: "shop".into(), memory_mb, cpus, disk_mb, ..Default::default() };
    let shop = sablon.project_with(new).await;
    let container = shop.container().await;

    assert_eq!(container.setting(&["memory.max", "memory.limit_in_bytes"]), "134217728");
    assert!(container.setting(&["cpu.max", "cpu.cfs_quota_us"]).starts_with("50000"));
    assert_eq!(container.setting(&["pids.max"]), if on_gvisor() { "8192" } else { "2048" });
    for file in ["/workspace/big", "/data/big", "/tmp/big"] {
        let filled = shop.exec(&format!("head -c 80M /dev/zero >{file}; rm {file}")).await;
        assert!(filled.stderr.contains("No space left"), "{file}: {filled:?}");
    }
}

#[tokio::test]
async fn a_sandbox_gives_way_to_its_neighbour_for_as_long_as_it_is_the_busier() {
    let sablon = Sablon::start().await;
    let (shop, blog) = (sablon.project("shop").await, sablon.project("blog").await);
    let (busy, calm) = (shop.container().await, blog.container().await);
    let give_way = || [&busy, &calm].map(|it| it.setting(&["cpu.idle"]) == "1");

    shop.run("timeout 60 yes >/dev/null &").await;
    eventually("the busy one gives way", async || give_way() == [true, false]).await;
    shop.run("pkill -x yes").await;
    eventually("neither does", async || give_way() == [false, false]).await;
}

#[tokio::test]
async fn no_secret_of_the_platform_enters_a_sandbox_or_a_log() {
    let (token, key) = ("the-admin-token", "ab".repeat(32));
    let sablon = Sablon::with(&[("SABLON_ADMIN_TOKEN", token), ("SABLON_SECRET_KEY", &key)]).await;
    let shop = sablon.project("shop").await;
    let inside = shop
        .run("env; sudo cat /proc/1/environ /proc/1/cmdline /proc/1/mountinfo /etc/hosts")
        .await;
    assert!(inside.contains("DATA_DIR=/data"));
    for text in [inside, sablon.log()] {
        assert!(!text.contains(token) && !text.contains(&key), "{text}");
    }
}

#[tokio::test]
async fn the_server_is_unprivileged() {
    let sablon = Sablon::start().await;
    let status =
        fs::read_to_string(format!("/proc/{}/status", sablon.child("server").as_raw_pid()))
            .unwrap();
    let field = |name| status.lines().find_map(|line| line.strip_prefix(name)).unwrap().trim();
    assert!(!field("Uid:").split_whitespace().any(|uid| uid == "0"), "{status}");
    assert_eq!(field("CapPrm:"), "0000000000000000");
}

//! Limits that the whole host shares. A sandbox that reaches its own leaves its neighbour alone.

use sablon_protocol::api::NewTerminal;
use sablon_testbed::{Project, Sablon, eventually};

use crate::network::world::Outcome::Reached;
use crate::network::world::{Namespace, PUBLIC, World, connect, instances, python, sh};

/// Calls the Python function `take` until it fails, holds what it got, and returns the count.
async fn hoard(project: &Project, take: &str) -> u32 {
    let program = format!(
        r#"
import ctypes, itertools, os, resource, signal
resource.setrlimit(resource.RLIMIT_NOFILE, [resource.getrlimit(resource.RLIMIT_NOFILE)[1]] * 2)
{take}
for count in itertools.count():
    try: take()
    except (OSError, AssertionError): break
os.close(os.open("/dev/null", os.O_RDONLY)) # It is not descriptors that ran out.
print(count, flush=True)
signal.pause()"#
    );
    project.run(&format!("python3 -c '{program}' >count 2>&1 &")).await;
    eventually("it can take no more", async || project.run("cat count").await.ends_with('\n'))
        .await;
    let count = project.run("cat count").await;
    count.trim().parse().expect(&count)
}

#[tokio::test]
async fn a_sandbox_cannot_use_up_the_hosts_terminals() {
    let sablon = Sablon::start().await;
    let (shop, blog) = (sablon.project("shop").await, sablon.project("blog").await);

    assert_eq!(hoard(&shop, "take = os.openpty").await, 64);
    blog.api.create_terminal(&NewTerminal::default()).await.unwrap();
    let on_host: u32 = sh("cat /proc/sys/kernel/pty/max").trim().parse().unwrap();
    assert!(on_host > 64 * 16_000, "every sandbox can reach its cap");
}

#[tokio::test]
async fn a_sandbox_cannot_use_up_the_hosts_inotify_instances() {
    const TAKE: &str = "def take(): assert ctypes.CDLL(None).inotify_init() >= 0";
    let sablon = Sablon::start().await;
    let (shop, blog) = (sablon.project("shop").await, sablon.project("blog").await);

    assert!(hoard(&shop, TAKE).await > 0);
    python(&blog, &format!("import ctypes\n{TAKE}\ntake()")).await;
    rustix::fs::inotify::init(rustix::fs::inotify::CreateFlags::CLOEXEC)
        .expect("the host can watch");
}

#[tokio::test]
async fn sandboxes_take_no_room_in_the_shared_neighbour_table() {
    let _world = World::enter();
    let sablon = Sablon::here(&[]).await;
    let shop = sablon.project("shop").await;
    assert_eq!(connect(&shop, PUBLIC).await, Reached);

    let router = Namespace::at(format!("/run/sablon/{}/router", instances()[0]));
    for namespace in [router, Namespace::of(&shop).await] {
        let entries = namespace.within(|| sh("ip neighbour show nud all"));
        let on_cables: Vec<_> =
            entries.lines().filter(|entry| !entry.contains(" dev lo ")).collect();
        assert!(
            !on_cables.is_empty() && on_cables.iter().all(|entry| entry.contains("PERMANENT")),
            "{entries}"
        );
    }
}

//! Going back is done from outside the container, and those who watch inside must hear of it.

use sablon_protocol::api::ChangeKind;
use sablon_testbed::{Sablon, eventually};

use super::save_after;
use crate::commands::next;

#[tokio::test]
async fn a_dev_server_and_an_editor_hear_of_going_back() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    let first = save_after(&shop, "mkdir src; echo one >src/page").await;
    save_after(&shop, "echo two >src/page").await;
    shop.run(
        r#"node -e 'fs.watch("src", (_, name) => console.log(name)); console.log("ready")' >/tmp/heard &
        until [ -s /tmp/heard ]; do sleep 0.1; done"#,
    )
    .await;
    let mut changes = shop.api.watch("").await.unwrap();

    shop.api.restore_version(&first.id).await.unwrap();
    assert_eq!(shop.run("cat src/page").await, "one\n");
    let has_heard = async || shop.run("cat /tmp/heard").await.lines().any(|name| name == "page");
    eventually("the program has heard", has_heard).await;
    let mut change = next(&mut changes).await;
    while change.path != "src/page" && change.kind != ChangeKind::Overflow {
        change = next(&mut changes).await;
    }
}

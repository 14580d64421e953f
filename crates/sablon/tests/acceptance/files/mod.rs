//! The workspace's files: reading, listing, moving and removing them, and staying inside.

mod following;
mod search;
mod watch;
mod writes;

use std::fs;

use sablon_protocol::{
    Code,
    api::{EntryKind, Move, Search},
};
use sablon_testbed::{Project, Sablon};

use crate::commands::refusal;

async fn rename(
    project: &Project,
    from: &str,
    to: &str,
    overwrite: bool,
) -> sablon_client::Result<()> {
    project.api.move_file(&Move { from: from.into(), to: to.into(), overwrite }).await
}

async fn tree(project: &Project) -> String {
    project.run("find . -mindepth 1 -printf '%P\\n' | sort | xargs").await.trim().to_owned()
}

#[tokio::test]
async fn a_listing_is_sorted_and_bounded() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    shop.run("mkdir many; printf four > .env; chmod 600 .env; ln -s gone link; mkfifo pipe").await;
    shop.run("cd many; seq -w 5001 | xargs touch").await;

    let top = shop.api.list_folder("").await.unwrap();
    let kinds: Vec<_> = top.items.iter().map(|entry| (&*entry.name, entry.kind)).collect();
    use EntryKind::*;
    assert_eq!(kinds, [(".env", File), ("link", Link), ("many", Folder), ("pipe", Other)]);
    assert_eq!((top.items[0].size, top.items[0].mode, top.truncated), (4, 0o600, false));

    let many = shop.api.list_folder("many").await.unwrap();
    assert_eq!((many.items.len(), &*many.items[4999].name, many.truncated), (5000, "5000", true));
    assert_eq!(refusal(shop.api.list_folder("missing").await), Code::NotFound);
    assert_eq!(refusal(shop.api.list_folder("pipe").await), Code::InvalidRequest);
}

#[tokio::test]
async fn only_a_regular_file_is_read_or_replaced() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    shop.run("mkdir folder; mkfifo pipe; touch file; ln -s loop loop").await;

    for path in ["folder", "pipe", "file/below", "loop", "a\0b", &"x".repeat(300)] {
        assert_eq!(refusal(shop.api.read_file(path).await), Code::InvalidRequest, "{path}");
        assert_eq!(refusal(shop.api.write_file(path, "x").await), Code::InvalidRequest, "{path}");
    }
    assert_eq!(refusal(shop.api.read_file("missing").await), Code::NotFound);
    assert_eq!(tree(&shop).await, "file folder loop pipe");
}

#[tokio::test]
async fn moving_and_removing_lose_nothing_by_accident() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    shop.run("mkdir -p src/deep; echo one > src/deep/a; echo two > b; ln -s src link").await;

    assert_eq!(refusal(rename(&shop, "b", "src/deep/a", false).await), Code::AlreadyExists);
    assert_eq!(refusal(rename(&shop, "b", "src", true).await), Code::InvalidRequest);
    assert_eq!(refusal(rename(&shop, "missing", "new/c", false).await), Code::NotFound);
    assert_eq!(refusal(rename(&shop, "src", "link/new/c", false).await), Code::InvalidRequest);
    assert_eq!(refusal(shop.api.delete_file("missing").await), Code::NotFound);
    for workspace in [".", "src/..", "link/.."] {
        assert_eq!(refusal(shop.api.delete_file(workspace).await), Code::InvalidRequest);
        assert_eq!(refusal(rename(&shop, workspace, "c", true).await), Code::InvalidRequest);
    }
    assert_eq!(tree(&shop).await, "b link src src/deep src/deep/a");

    rename(&shop, "link", "new/link", false).await.unwrap();
    rename(&shop, "b", "src/deep/a", true).await.unwrap();
    assert_eq!(
        shop.run("cat src/deep/a; readlink new/link; stat -c %U new").await,
        "two\nsrc\nuser\n"
    );

    shop.run("ln -s src direct; ln -s ../src new/inner").await;
    shop.api.delete_file("direct").await.unwrap();
    shop.api.delete_file("new").await.unwrap();
    assert_eq!(tree(&shop).await, "src src/deep src/deep/a");
}

#[tokio::test]
async fn links_that_stay_inside_are_followed() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    shop.run("mkdir src; ln -s /workspace/src absolute; ln -s src/a relative").await;

    shop.api.write_file("relative", "made").await.unwrap();
    assert_eq!(shop.api.read_file("absolute/a").await.unwrap(), "made");
    shop.api.write_file("absolute/a", "changed").await.unwrap();
    assert_eq!(shop.run("cat src/a; readlink relative").await, "changedsrc/a\n");
    assert_eq!(shop.api.list_folder("absolute").await.unwrap().items[0].name, "a");
}

#[tokio::test]
async fn no_path_or_link_leads_out_of_the_workspace() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    let host = tempfile::tempdir().unwrap();
    fs::write(host.path().join("secret"), "the host's").unwrap();
    let host_path = host.path().to_str().unwrap();
    shop.run(&format!("ln -s {host_path} host; ln -s ../data up; echo mine > /data/secret")).await;
    shop.run("ln -s /data/secret direct; touch file").await;

    let outside = Code::PathOutsideWorkspace;
    for folder in ["host", "up", "../data", "/data", "missing/../../data", host_path] {
        let path = &format!("{folder}/secret");
        let search = Search { query: "e".into(), path: folder.into(), ..Search::default() };
        let refusals = [
            refusal(shop.api.read_file(path).await),
            refusal(shop.api.write_file(path, "changed").await),
            refusal(shop.api.delete_file(path).await),
            refusal(rename(&shop, path, "stolen", true).await),
            refusal(rename(&shop, "file", path, true).await),
            refusal(shop.api.list_folder(folder).await),
            refusal(shop.api.search(&search).await),
            refusal(shop.api.watch(folder).await),
        ];
        assert_eq!(refusals, [outside; 8], "{folder}");
    }
    assert_eq!(refusal(shop.api.read_file("direct").await), outside);
    assert_eq!(refusal(shop.api.write_file("direct", "changed").await), outside);
    let everywhere = Search { query: "e".into(), ..Search::default() };
    assert_eq!(shop.api.search(&everywhere).await.unwrap().items, []);

    for link in ["host", "up", "direct"] {
        shop.api.delete_file(link).await.unwrap();
    }
    assert_eq!(shop.run("ls; cat /data/*").await, "file\nmine\n");
    assert_eq!(fs::read_to_string(host.path().join("secret")).unwrap(), "the host's");
}

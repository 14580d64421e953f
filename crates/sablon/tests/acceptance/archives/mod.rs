//! Archives: what goes in comes back, and the last good copy is never lost.

mod damage;
mod installs;
pub(crate) mod steps;

use std::{fs, process::Command};

use futures::TryStreamExt;
use sablon_client::Power;
use sablon_protocol::{
    Code,
    api::{ProjectChanges, SandboxView, State},
};
use sablon_testbed::{Project, Sablon, eventually};

use crate::{
    commands::refusal,
    power::{count, start_counter},
};

/// Enough for an archive to take a while.
const BULK: &str = "head -c 150M /dev/urandom | base64 >bulk";

/// All that there is to know of every file, as one line each.
async fn inventory(project: &Project) -> String {
    let list = r"sudo find /workspace /data -mindepth 1 ! -type s ! -path '*/many/*' \
        \( -type d -printf '%p %m %U:%G %T@\0' -o -printf '%p %y %m %U:%G %T@ %s %n %l\0' \) | sort -z
        sudo find /workspace /data -type f -size +0 -size -100M -execdir md5sum -z {} + | sort -z";
    project.run(&format!("{{ {list}; }} | cat -v | sed 's/\\^@/\\n/g'")).await
}

fn is_under_way(view: &SandboxView) -> bool {
    view.operation.and_then(|it| it.progress).is_some_and(|it| it.done > 0)
}

pub(crate) async fn download(project: &Project) -> Vec<u8> {
    project.api.download_all().await.unwrap().try_collect::<Vec<_>>().await.unwrap().concat()
}

/// By Info-ZIP's `unzip`.
fn unzip(zip: &[u8], entry: &str) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, zip).unwrap();
    let output = Command::new("unzip").arg("-p").arg(file.path()).arg(entry).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[tokio::test]
async fn every_kind_of_file_comes_back_as_it_was() {
    const MAKE: &str = r#"
        mkdir -p empty "$(printf 'deep/%.0s' $(seq 300))" /data/uploads
        echo run >tool; chmod 4751 tool; ln tool hard; ln -s tool near; ln -s /etc/passwd far
        ln -s nowhere dangling; mkfifo pipe; truncate -s 5G sparse; echo end >>sparse
        echo a >$'not\xffutf8'; echo b >$'new\nline'; echo c >'back\slash'; echo d >/data/uploads/é
        echo secret >unreadable; chmod 0 unreadable; touch -d '1970-01-02 00:00:00.123456789' near old
        sudo install -o 999 -g 65000 -m 600 /dev/null /data/theirs; sudo mkdir -m 700 roots
        python3 -c 'import socket; socket.socket(socket.AF_UNIX).bind("socket")'
        mkdir many; (cd many; seq 70000 | xargs touch)"#;
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    shop.run(&format!("set -e; {MAKE}")).await;
    let before = inventory(&shop).await;

    let archived = shop.api.archive().await.unwrap();
    assert_eq!((archived.sandbox.state, archived.sandbox.archived), (State::Off, true));
    // gVisor keeps sockets to itself, so none is on the volume.
    let sockets = Vec::from_iter((!sablon_testbed::on_gvisor()).then_some("workspace/socket"));
    assert_eq!(archived.archive.unwrap().contents.skipped, sockets);
    assert_eq!((sablon.volumes().len(), sablon.containers().len()), (0, 0));

    let after = inventory(&shop).await;
    assert_eq!(before.lines().zip(after.lines()).find(|(a, b)| a != b), None);
    assert_eq!(before.len(), after.len());
    assert_eq!(shop.run("ls many | wc -l; tail -c 4 sparse").await, "70000\nend\n");
    shop.run("(($(stat -c %b sparse) < 4096))").await;
    assert!(!shop.view().await.archived);
}

#[tokio::test]
async fn only_what_an_install_makes_again_is_left_out() {
    const KEPT: &str = ".cache .env app.db api/kept/node_modules/a api/package.json docs/node_modules/a \
                        lib/node_modules/a src/venv/a.py web/src/a";
    const LEFT_OUT: &str = "api/__pycache__/a.pyc web/node_modules/a web/.next/a";
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    shop.run(&format!(
        "for file in {KEPT} {LEFT_OUT}; do install -D /dev/null $file; done
         for app in web lib api/kept; do echo {{}} >$app/package.json; done
         printf '.env\\n*.db\\n' >.gitignore; git init -q; git add lib"
    ))
    .await;
    let (keep, install) = (Some(vec!["./api/kept/node_modules/".into()]), Some("true".into()));
    shop.api.change(&ProjectChanges { keep, install, ..Default::default() }).await.unwrap();

    let mut left_out = shop.api.archive().await.unwrap().archive.unwrap().contents.left_out;
    left_out.sort();
    assert_eq!(
        left_out,
        ["api/__pycache__", "web/.next", "web/node_modules"].map(|it| format!("workspace/{it}"))
    );
    shop.run(&format!("ls {KEPT} && git status")).await;
    assert_eq!(shop.exec(&format!("ls {LEFT_OUT}")).await.stdout, "");
}

#[tokio::test]
async fn twenty_cycles_keep_every_marker_and_one_archive() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    for cycle in 1..=20 {
        assert_eq!(
            shop.run(&format!("touch {cycle} /data/{cycle}; ls . /data | grep -c '^[0-9]'")).await,
            format!("{}\n", 2 * cycle)
        );
        if cycle % 3 == 0 {
            shop.api.stop().await.unwrap();
        }
        shop.api.archive().await.unwrap();
        assert_eq!((sablon.archives().len(), sablon.volumes().len()), (1, 0));
    }
    shop.api.delete("shop").await.unwrap();
    sablon.leaves_nothing().await;
}

#[tokio::test]
async fn whoever_returns_during_an_archive_gets_the_same_processes() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    start_counter(&shop).await;
    shop.run(BULK).await;
    assert_eq!(count(&shop).await, "1");

    let (archive, count) = tokio::join!(shop.api.power(Power::Archive), async {
        shop.until("the zip is being written", is_under_way).await;
        count(&shop).await
    });
    assert_eq!((refusal(archive), &*count), (Code::Interrupted, "2"));
    eventually("the zip is discarded", async || sablon.archives().is_empty()).await;
}

#[tokio::test]
async fn everything_downloads_in_any_state_and_nothing_starts() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    assert!(download(&shop).await.starts_with(b"PK"));
    assert_eq!((shop.state().await, sablon.volumes().len()), (State::NotStarted, 0));

    shop.run("echo code >code; echo rows >/data/rows; ln -s /etc/hostname link").await;
    for power in [Power::Start, Power::Pause, Power::Stop, Power::Archive] {
        let state = shop.api.power(power).await.unwrap().sandbox.state;
        let zip = download(&shop).await;
        let entries = ["workspace/code", "data/rows", "workspace/link"].map(|it| unzip(&zip, it));
        assert_eq!(entries, ["code\n", "rows\n", "/etc/hostname"]);
        assert_eq!(shop.state().await, state);
    }
}

#[tokio::test]
async fn a_path_that_is_to_be_kept_meanwhile_discards_the_archive() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    shop.run(&format!("{BULK}; echo {{}} >package.json; mkdir node_modules")).await;

    let (archive, _) = tokio::join!(shop.api.archive(), async {
        shop.until("the zip is being written", is_under_way).await;
        let keep = Some(vec!["node_modules".into()]);
        shop.api.change(&ProjectChanges { keep, ..Default::default() }).await.unwrap()
    });
    assert_eq!(refusal(archive), Code::Interrupted);
    shop.run("test -d node_modules").await;
}

#[tokio::test]
async fn the_files_of_a_first_start_that_was_stopped_are_archived() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    let setup = Some("sleep 600".into());
    shop.api.change(&ProjectChanges { setup, ..Default::default() }).await.unwrap();
    shop.api.power_without_waiting(Power::Start).await.unwrap();
    shop.until("it is setting up", |view| view.operation.is_some()).await;
    shop.api.stop().await.unwrap();

    assert!(shop.api.archive().await.unwrap().sandbox.archived);
    assert_eq!(sablon.volumes().len(), 0);
}

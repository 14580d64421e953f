//! Versions: going back and forward, and what that leaves alone.

mod diffs;
mod faults;
mod offline;
mod untouched;
mod watched;

use sablon_protocol::{
    Code,
    api::{State, Version, VersionKind},
};
use sablon_testbed::{Project, Sablon};

use crate::commands::refusal;

async fn save_after(project: &Project, command: &str) -> Version {
    project.run(&format!("set -e; {command}")).await;
    project.api.save_version("").await.unwrap()
}

/// Every file with its kind, mode, owner and content.
pub(crate) async fn listing(project: &Project) -> String {
    let list = r"find . -mindepth 1 -printf '%p %y %m %u %l\0' | sort -z
        find . -type f -exec md5sum -z {} + | sort -z";
    project.run(&format!("{{ {list}; }} | cat -v | sed 's/\\^@/\\n/g'")).await
}

#[tokio::test]
async fn going_back_saves_the_present_and_going_forward_undoes_it() {
    const FIRST: &str = r"
        mkdir -p src/deep to-file to-link; echo a >src/deep/a; echo b >to-file/b; echo c >to-link/c
        echo d >to-folder; echo e >a.b; echo f >a-b; mkdir a; echo g >a/b; : >empty
        echo run >tool; chmod +x tool; ln -s tool link; ln -s /etc far; printf 'x\r\ny\0' >bytes
        echo h >$'not\xffutf8'; echo i >$'new\nline'; echo '* text eol=lf' >.gitattributes";
    const SECOND: &str = r"
        rm -r src to-file to-link to-folder link far; echo b >to-file; ln -s /data to-link
        mkdir -p to-folder/in far; echo d >to-folder/in/d; echo j >far/passwd; echo file >link
        chmod -x tool; echo more >>bytes";
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    let first = save_after(&shop, FIRST).await;
    let as_first = listing(&shop).await;
    assert_eq!((first.files, first.changed, first.kind), (15, 15, VersionKind::Manual));
    assert_eq!(save_after(&shop, "touch tool").await, first);

    shop.run(&format!("set -e; {SECOND}")).await;
    let as_second = listing(&shop).await;
    let back = shop.api.restore_version(&first.id).await.unwrap();
    assert_eq!((listing(&shop).await, back.kept), (as_first, vec![]));
    assert_eq!(back.previous.kind, VersionKind::BeforeRestore);
    assert_eq!(shop.api.versions().await.unwrap(), [back.previous.clone(), first.clone()]);
    assert_eq!(shop.run("ls /data").await, "");

    let forward = shop.api.restore_version(&back.previous.id).await.unwrap();
    assert_eq!((listing(&shop).await, forward.previous.id), (as_second, first.id));
    assert_eq!(shop.api.versions().await.unwrap().len(), 2);
}

#[tokio::test]
async fn a_change_that_keeps_the_size_and_the_time_is_seen() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    for letter in 'a'..='h' {
        let pause = if letter > 'd' { "sleep 0.05" } else { "true" };
        let version = save_after(&shop, &format!("echo {letter} >f; touch -d @9 f; {pause}")).await;
        let diff = shop.api.diff(None, &version.id).await.unwrap();
        assert!(diff.files[0].patch.ends_with(&format!("+{letter}\n")), "{diff:?}");
    }
}

#[tokio::test]
async fn versions_survive_the_archive_are_read_without_a_start_and_go_with_a_delete() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    assert_eq!(shop.api.versions().await.unwrap(), []);
    assert_eq!(shop.state().await, State::NotStarted);
    let first = save_after(&shop, "echo one >page").await;
    shop.run("echo two >page").await;
    let second = shop.api.save_version(" The\nsecond\x1b ").await.unwrap();
    assert_eq!((&*second.label, second.parent.as_ref()), ("The second", Some(&first.id)));
    let (versions, diff) = (shop.api.versions().await, shop.api.diff(None, &second.id).await);

    shop.api.archive().await.unwrap();
    assert_eq!(shop.api.versions().await.unwrap(), versions.unwrap());
    assert_eq!(shop.api.diff(None, &second.id).await.unwrap(), diff.unwrap());
    assert_eq!(refusal(shop.api.restore_version(&shop.id).await), Code::NotFound);
    assert!(shop.view().await.archived);
    shop.api.restore_version(&first.id).await.unwrap();
    assert_eq!(shop.run("cat page").await, "one\n");

    shop.api.delete("shop").await.unwrap();
    assert_eq!(shop.api.versions().await.unwrap(), []);
    assert_eq!(refusal(shop.api.restore_version(&first.id).await), Code::NotFound);
    let empty = shop.api.save_version("").await.unwrap();
    assert_eq!((empty.files, empty.parent), (0, None));
}

#[tokio::test]
async fn git_itself_reads_the_repository() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    let gone = save_after(&shop, "mkdir a; echo secret >a/b; echo 1 >a.b; echo 2 >a0").await;
    let kept = save_after(&shop, "echo public >a/b").await;
    shop.api.remove_version(&gone.id).await.unwrap();
    let zip = crate::archives::download(&shop).await;
    shop.api.write_file("all.zip", zip).await.unwrap();
    let read =
        "unzip -q all.zip -d /tmp/all; cd /tmp/all/versions; git fsck --strict --unreachable";
    let shown = shop.run(&format!("set -e; {read}; git tag; git show {}:a/b", kept.id)).await;
    assert_eq!(shown, format!("{}\npublic\n", kept.id));
    assert_eq!(shop.api.versions().await.unwrap()[0].parent, None);
}
